/** What the commands read: a session file, a text file, or a folder that `compact` wrote. */
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { resolveShape } from "../api.js";
import { SnapcompactError } from "../errors.js";
import { readSession } from "../session/index.js";
import { InputError, type InputOptions, nameOf, readUtf8, reasonOf } from "../session/input.js";
import type { Checkpoint } from "../types.js";
import { counted } from "../viewer/wording.js";
import { usageError } from "./failure.js";
import { type Flags, planOptions } from "./flags.js";
import { CHECKPOINT, readManifest, STORE } from "./folder.js";
import type { Terminal } from "./terminal.js";

/** Thousands of frames, all of which are in memory at once. */
const MAX_TEXT_MIB = 128;

function reading(path: string, terminal: Terminal): InputOptions {
  if (path === "-" && process.stdin.isTTY) throw usageError("Name a file, or pipe its text in.");
  return { onProgress: (bytes, total) => terminal.progress("Reading", bytes, total) };
}

/** A title comes from the session too, so it is masked like the rest. */
export function masked(title: string | undefined, { mask = [] }: Flags): string | undefined {
  return (
    title &&
    mask.toSorted((a, b) => b.length - a.length).reduce((text, secret) => text.replaceAll(secret, "[masked]"), title)
  );
}

/** Reads a session, and gives the options that compact it as the flags ask. */
export async function loadSession(path: string, flags: Flags, terminal: Terminal) {
  // A mistake in the flags is reported before a long read, not after it.
  const { model, shape, frameSize } = planOptions(flags);
  resolveShape(model, { shape, frameSize });
  const session = await readSession(path, { ...reading(path, terminal), fullHistory: flags["full-history"] });
  const { messages, retired, warnings } = session;
  if (retired > 0) {
    warnings.push(
      `An earlier summary or /clear took ${counted(retired, "message")} out of the context. Add --full-history to read them.`,
    );
  }
  for (const warning of warnings) terminal.warn(warning);
  if (messages.length === 0) throw new InputError("EMPTY", `${nameOf(path)} has no messages that a model would see.`);
  const options = { ...planOptions(flags, session.model), cwd: session.cwd };
  const about = { title: masked(session.title ?? basename(nameOf(path)), flags), model: options.model };
  terminal.progress(`Compacting ${counted(messages.length, "message")}`);
  return { messages, options, about, warnings };
}

function knownEncoding(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    throw usageError(`--encoding is "${label}"; give a name such as windows-1252, shift_jis or utf-16le.`);
  }
}

export async function loadText(path: string, flags: Flags, terminal: Terminal): Promise<string> {
  const options = { ...reading(path, terminal), encoding: knownEncoding(flags.encoding) };
  const chunks: Buffer[] = [];
  for await (const chunk of readUtf8(path, MAX_TEXT_MIB, options)) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  // Any text may hold a stray NUL, but a binary file or unmarked UTF-16 has one at its very start.
  if (!isUtf8(bytes) || bytes.subarray(0, 16).includes(0)) {
    throw new InputError(
      "NOT_TEXT",
      `${nameOf(path)} is not UTF-8 text. If it is text, name its encoding, as in --encoding windows-1252.`,
    );
  }
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (!/\S/.test(text)) throw new InputError("EMPTY", `${nameOf(path)} has no text to draw.`);
  return text;
}

function readCheckpoint(path: string): Checkpoint {
  try {
    const checkpoint = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (typeof checkpoint?.version === "number") return checkpoint;
  } catch (error) {
    if (!(error instanceof SyntaxError)) {
      const advice = "Give a folder that `snapcompact compact` wrote.";
      throw new InputError("NOT_AN_ARCHIVE", `Cannot read ${path}: ${reasonOf(error)}. ${advice}`);
    }
  }
  throw new SnapcompactError("ARCHIVE_DAMAGED", `${path} is damaged. Compact the session again.`);
}

export function loadArchive(folder: string) {
  const { title, model } = readManifest(folder) ?? {};
  return { checkpoint: readCheckpoint(join(folder, CHECKPOINT)), dir: join(folder, STORE), about: { title, model } };
}
