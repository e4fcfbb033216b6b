/** The lines of a session file: a header, then entries that each name their parent. */
import { isUtf8 } from "node:buffer";
import { type Entry, isRecord, type Json, toEntry } from "./entry.js";
import { InputError, type InputOptions, nameOf, readUtf8 } from "./input.js";

const MAX_FILE_MIB = 1024;
/** A JavaScript string holds 512 MiB at most. */
const MAX_LINE_MIB = 256;
const NEWEST_VERSION = 3;
const LINE_FEED = 10;

export interface Journal {
  header: Json;
  /** From the title line that OMP keeps above the header. */
  title?: string;
  entries: Entry[];
  warnings: string[];
}

/** Holds one line at a time, so that what an entry does not keep is freed at once. */
async function eachLine(path: string, options: InputOptions, visit: (line: Buffer) => void): Promise<void> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of readUtf8(path, MAX_FILE_MIB, options)) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      const piece = chunk.subarray(start, end);
      visit(bytes === 0 ? piece : Buffer.concat([...pieces, piece]));
      pieces = [];
      bytes = 0;
      start = end + 1;
    }
    pieces.push(chunk.subarray(start));
    bytes += chunk.length - start;
    if (bytes > MAX_LINE_MIB * 2 ** 20) {
      throw new InputError("TOO_LARGE", `${nameOf(path)} has a line longer than the limit of ${MAX_LINE_MIB} MiB.`);
    }
  }
  visit(Buffer.concat(pieces));
}

function parse(text: string): Json | undefined {
  // A thrown error costs far more than a line does.
  if (!text.startsWith("{") || !text.endsWith("}")) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function whyNoHeader(text: string, record: Json | undefined): string {
  if (/[\0\ufffd]/.test(text)) return "is not UTF-8 text";
  if (text.includes("}\r{")) return "ends in a carriage return alone; save the file with LF or CRLF line ends";
  if (record === undefined) return "is not a whole JSON object, and a session has one on each line";
  if (record.type === "message" && isRecord(record.message)) return "is a message, with no session header before it";
  return 'is not a header with "type": "session"';
}

function describeDamage(lines: number[], lastLine: number): string[] {
  const warnings: string[] = [];
  const inner = lines.filter((line) => line !== lastLine);
  if (inner.length > 0) {
    const listed = inner.slice(0, 5).join(", ") + (inner.length > 5 ? ` and ${inner.length - 5} more` : "");
    warnings.push(`Skipped what is not a session entry on ${inner.length === 1 ? "line" : "lines"} ${listed}.`);
  }
  if (inner.length < lines.length) warnings.push(`Skipped the last line (${lastLine}): it is cut off or damaged.`);
  return warnings;
}

export async function readJournal(path: string, options: InputOptions): Promise<Journal> {
  const refuse = (why: string): InputError =>
    new InputError("NOT_A_SESSION", `${nameOf(path)} is not a Pi or OMP session: ${why}.`);
  const entries: Entry[] = [];
  const damaged: number[] = [];
  let header: Json | undefined;
  let title: string | undefined;
  let line = 0;
  let lastLine = 0;
  await eachLine(path, options, (bytes) => {
    line++;
    // `trim` takes a byte order mark and a carriage return too.
    const text = bytes.toString().trim();
    if (text === "") return;
    lastLine = line;
    const record = parse(text);
    if (record && !isUtf8(bytes)) {
      throw new InputError("NOT_TEXT", `Line ${line} of ${nameOf(path)} is not UTF-8. Save the file as UTF-8.`);
    }
    if (record?.type === "title") {
      if (typeof record.title === "string") title = record.title;
    } else if (record?.type === "session") {
      if (header && header.id !== record.id) throw refuse(`a second session starts on line ${line}`);
      header ??= record;
    } else if (header === undefined) {
      throw refuse(`line ${line} ${whyNoHeader(text, record)}`);
    } else {
      const entry = record && toEntry(record, line);
      if (entry) entries.push(entry);
      if (entry === undefined || entry.kind === "damaged") damaged.push(line);
    }
  });
  if (header === undefined) throw refuse(lastLine === 0 ? "it is empty" : "it has no session header");
  const warnings = describeDamage(damaged, lastLine);
  if (typeof header.version === "number" && header.version > NEWEST_VERSION) {
    warnings.push(`The session has format version ${header.version}; it was read as version ${NEWEST_VERSION}.`);
  }
  return { header, title, entries, warnings };
}
