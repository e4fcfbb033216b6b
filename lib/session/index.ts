/** Reads the session files of Pi and OMP: lines, then entries, then the active branch, then its context. */
import type { Model } from "../types.js";
import { restoreImages } from "./blobs.js";
import { activeBranch } from "./branch.js";
import { type Context, contextOf, latestModel } from "./context.js";
import { textOf, toModel } from "./entry.js";
import type { InputOptions } from "./input.js";
import { readJournal } from "./journal.js";

export interface SessionOptions extends Omit<InputOptions, "encoding"> {
  /** Read the messages behind earlier summaries and before a `/clear`, in place of the summaries. */
  fullHistory?: boolean;
}

export interface Session extends Context {
  /** The project root. */
  cwd?: string;
  title?: string;
  model?: Model;
  /** What was damaged or missing, and what was done about it. */
  warnings: string[];
}

/** Reads the file at `path`, or standard input for `-`. Rejects with an `InputError` when it is no session. */
export async function readSession(path: string, options: SessionOptions = {}): Promise<Session> {
  const { header, title, entries, warnings } = await readJournal(path, options);
  const branch = activeBranch(entries, warnings);
  const context = contextOf(branch, entries, options.fullHistory ?? false);
  await restoreImages(context.messages, path, warnings);
  return {
    ...context,
    cwd: textOf(header.cwd),
    title: textOf(title ?? entries.findLast((entry) => entry.kind === "name")?.name ?? header.title),
    model: latestModel(branch) ?? toModel(header.modelId, header.provider),
    warnings,
  };
}
