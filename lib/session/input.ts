/** Bytes from a file or from standard input. */
import { createReadStream, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";

export type InputErrorCode = "UNREADABLE" | "NOT_TEXT" | "NOT_A_SESSION" | "NOT_AN_ARCHIVE" | "EMPTY" | "TOO_LARGE";

/** A file that cannot be used as it is. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly code: InputErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export interface InputOptions {
  /** A label that `TextDecoder` knows. Default: UTF-8, or UTF-16 after its byte order mark. */
  encoding?: string;
  signal?: AbortSignal;
  /** Called as bytes arrive. `total` is 0 for a pipe. */
  onProgress?: (bytes: number, total: number) => void;
}

const MARKED_ENCODINGS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** The operating system's words for a failed call, without Node's code and call name. */
export function reasonOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

async function* readBytes(path: string, maxMiB: number, { signal, onProgress }: InputOptions): AsyncGenerator<Buffer> {
  const refuseAbove = (bytes: number): void => {
    if (bytes <= maxMiB * 2 ** 20) return;
    throw new InputError("TOO_LARGE", `${nameOf(path)} is larger than the limit of ${maxMiB} MiB.`);
  };
  try {
    const total = path === "-" ? 0 : statSync(path).size;
    refuseAbove(total);
    let bytes = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })) {
      signal?.throwIfAborted();
      bytes += chunk.length;
      refuseAbove(bytes);
      onProgress?.(bytes, total);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof InputError || signal?.aborted) throw error;
    throw new InputError("UNREADABLE", `Cannot read ${nameOf(path)}: ${reasonOf(error)}.`);
  }
}

/** Streams `path`, or standard input for `-`. UTF-8 passes unchecked; another encoding is converted to it. */
export async function* readUtf8(path: string, maxMiB: number, options: InputOptions): AsyncGenerator<Buffer> {
  let decoder: TextDecoder | null | undefined;
  const convert = (from: TextDecoder, chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(from.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      // Input that ends inside a character ends in an invalid byte here too, as UTF-8 that is cut off does.
      if (chunk === undefined) return Buffer.of(0xff);
      throw new InputError("NOT_TEXT", `${nameOf(path)} is not valid ${from.encoding} text.`);
    }
  };
  for await (const chunk of readBytes(path, maxMiB, options)) {
    if (decoder === undefined) {
      const label = MARKED_ENCODINGS[chunk.toString("hex", 0, 2)] ?? options.encoding;
      decoder = label === undefined ? null : new TextDecoder(label, { fatal: true });
    }
    yield decoder ? convert(decoder, chunk) : chunk;
  }
  if (decoder) yield convert(decoder);
}
