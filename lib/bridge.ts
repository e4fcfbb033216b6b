/// <reference lib="es2024.string" />
/** Carries a call to the addon and its reply back. Options are checked there, once. */
import { addon, type Reply } from "./addon.js";
import { type ErrorCode, SnapcompactError } from "./errors.js";
import type { CallOptions, Model } from "./types.js";

/** Characters encoded between two turns of the event loop: a few milliseconds of work. */
const CHUNK_CHARS = 1 << 20;

/** Refused here, before it is copied. The archive holds a whole history to the same limit. */
const MAX_INPUT_BYTES = 2 ** 30;

export function invalid(message: string): SnapcompactError {
  return new SnapcompactError("INVALID_ARGUMENT", message);
}

function stringify(value: unknown, what: string, replacer?: (key: string, value: unknown) => unknown): string {
  try {
    return JSON.stringify(value, replacer) ?? "null";
  } catch (cause) {
    if (cause instanceof SnapcompactError) throw cause;
    const code = cause instanceof RangeError ? "TOO_LARGE" : "INVALID_ARGUMENT";
    throw new SnapcompactError(code, `${what} cannot be written as JSON: ${(cause as Error).message}`, { cause });
  }
}

/** Writes one JSON line for each item, letting the event loop run between chunks. */
export async function encodeLines<T>(
  items: readonly T[],
  what: string,
  select: (item: T) => unknown,
  signal: AbortSignal | undefined,
): Promise<Uint8Array[]> {
  if (!Array.isArray(items)) throw invalid(`${what} must be an array.`);
  const chunks: Uint8Array[] = [];
  let lines = "";
  let bytes = 0;
  const flush = (): void => {
    const chunk = Buffer.from(lines);
    chunks.push(chunk);
    lines = "";
    bytes += chunk.length;
    if (bytes > MAX_INPUT_BYTES) throw new SnapcompactError("TOO_LARGE", `${what} exceed 1 GiB of JSON.`);
  };
  for (const [index, item] of [...items].entries()) {
    lines += `${stringify(select(item), `${what}[${index}]`)}\n`;
    if (lines.length < CHUNK_CHARS) continue;
    flush();
    await new Promise(setImmediate);
    signal?.throwIfAborted();
  }
  flush();
  return chunks;
}

/** JSON would turn these into `null`, `{}` or text that the addon cannot read. */
function optionValue(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    if (value === Number.POSITIVE_INFINITY) return Number.MAX_SAFE_INTEGER;
    throw invalid(`${key} is ${value}; give a number.`);
  }
  if (value instanceof RegExp) return { source: value.source, flags: value.flags };
  return typeof value === "string" ? value.toWellFormed() : value;
}

/** Hosts hang much else on a model object, credentials included. */
function modelFields(model: unknown): unknown {
  if (typeof model !== "object" || model === null) return model;
  const { id, api, provider, input, inputLimits } = model as Model;
  return { id, api, provider, input, inputLimits };
}

/** Checks what only JavaScript can see of an options object, and returns its signal. */
export function signalOf(options: CallOptions): AbortSignal | undefined {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw invalid("options must be an object.");
  }
  const signal = options.signal ?? undefined;
  if (signal !== undefined && typeof signal.throwIfAborted !== "function") {
    throw invalid("signal must be an AbortSignal.");
  }
  signal?.throwIfAborted();
  return signal;
}

function encodeRequest(call: string, options: object, operands: object): string {
  const { signal: _, model, ...rest } = options as CallOptions & { model?: unknown };
  return stringify({ call, ...operands, options: { ...rest, model: modelFields(model) } }, "options", optionValue);
}

function decodeReply<T>({ json, images }: Reply): T {
  const { value, error } = JSON.parse(json) as { value: T; error?: { code: ErrorCode; message: string } };
  if (error) throw new SnapcompactError(error.code, error.message);
  if (images.length > 0) {
    const { blocks } = value as { blocks: { type: string; data?: string }[] };
    let next = 0;
    for (const block of blocks) if (block.type === "image") block.data = images[next++];
  }
  return value;
}

/** Runs a call off the JavaScript thread. */
export async function run<T>(
  call: string,
  options: CallOptions,
  input: Uint8Array[] = [],
  operands: object = {},
): Promise<T> {
  const signal = signalOf(options);
  const request = encodeRequest(call, options, operands);
  const cancel = new (addon().Cancel)();
  const onAbort = (): void => cancel.cancel();
  signal?.addEventListener("abort", onAbort);
  try {
    const reply = await addon().run(request, input, cancel);
    signal?.throwIfAborted();
    return decodeReply(reply);
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
}

/** Runs a call that only looks something up. */
export function runSync<T>(call: string, options: object, operands: object = {}): T {
  signalOf(options);
  return decodeReply(addon().runSync(encodeRequest(call, options, operands)));
}
