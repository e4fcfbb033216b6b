/** Every option of the command line, and what it sets in the API. */
import type { Model, PlanOptions, ReaderOptions } from "../types.js";
import { usageError } from "./failure.js";

export const FLAGS = {
  out: { type: "string", short: "o", value: "PATH", help: "where to write" },
  model: { type: "string", short: "m", value: "ID", help: "the model that will read the frames" },
  provider: { type: "string", value: "ID", help: "its provider, which sets the limit on images" },
  shape: { type: "string", value: "NAME", help: "the type to print in; see `snapcompact shapes` (default: auto)" },
  "frame-size": { type: "string", value: "PX", help: "frame width and largest height (default: the model's)" },
  "max-tokens": { type: "string", value: "N", help: "budget for frames and text together" },
  "max-frames": { type: "string", value: "N", help: "budget in images; 0 gives text only" },
  "max-bytes": { type: "string", value: "N", help: "budget in bytes of base64 (default: 3000000)" },
  "include-thinking": { type: "boolean", help: "print the assistant's thinking, except for a Claude model" },
  "full-history": { type: "boolean", help: "read the messages behind earlier summaries and before a /clear" },
  mask: { type: "string", multiple: true, value: "TEXT", help: "replace this text with [masked]; may be repeated" },
  force: { type: "boolean", help: "write the result even when it is no smaller" },
  banner: { type: "string", value: "TEXT", help: "what each frame's banner says after the page number" },
  encoding: { type: "string", value: "NAME", help: "the input's encoding, such as windows-1252 (default: UTF-8)" },
  lines: { type: "string", value: "A-B", help: "with `read` of one turn: only these lines" },
  all: { type: "boolean", help: "print every page of the answer, not just the first" },
  cursor: { type: "string", value: "TEXT", help: "go on where an earlier page ended" },
  json: { type: "boolean", help: "print the result, or the error, as JSON" },
  quiet: { type: "boolean", help: "show no progress" },
  help: { type: "boolean", short: "h", help: "show this help" },
} as const;

export type FlagName = keyof typeof FLAGS;

export type Flags = {
  [Name in FlagName]?: (typeof FLAGS)[Name] extends { multiple: true }
    ? string[]
    : (typeof FLAGS)[Name]["type"] extends "string"
      ? string
      : boolean;
};

export const READER_FLAGS = ["model", "provider", "shape", "frame-size"] as const;
export const PLAN_FLAGS = [
  ...READER_FLAGS,
  "max-tokens",
  "max-frames",
  "max-bytes",
  "include-thinking",
  "full-history",
  "mask",
] as const;

function wholeNumber(flags: Flags, name: "frame-size" | `max-${"tokens" | "frames" | "bytes"}`): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw usageError(`--${name} is "${text}"; give a whole number, in digits only.`);
  return Number(text);
}

/** `--model` replaces `usual` whole, since another model is seldom on the same route. */
export function readerOptions(flags: Flags, usual?: Model): ReaderOptions {
  const named = flags.model === undefined ? usual : { id: flags.model };
  return {
    model: flags.provider === undefined ? named : { id: named?.id ?? "unknown", provider: flags.provider },
    shape: flags.shape as ReaderOptions["shape"],
    frameSize: wholeNumber(flags, "frame-size"),
  };
}

export function planOptions(flags: Flags, usual?: Model): PlanOptions {
  const budget = {
    tokens: wholeNumber(flags, "max-tokens"),
    frames: wholeNumber(flags, "max-frames"),
    bytes: wholeNumber(flags, "max-bytes"),
  };
  return {
    ...readerOptions(flags, usual),
    budget: Object.values(budget).some((limit) => limit !== undefined) ? budget : undefined,
    includeThinking: flags["include-thinking"],
    secrets: flags.mask,
  };
}
