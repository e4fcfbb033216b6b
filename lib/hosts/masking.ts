/** Applies a host's secret masking before anything is cut, stored or drawn. */
import { isRecord } from "../session/entry.js";
import type { Mask } from "./agent/agent.js";

/** Fields that give a message its structure. No model reads them as text. */
const STRUCTURE = new Set(["role", "type", "toolCallId", "mimeType"]);

function maskValue(value: unknown, mask: Mask, isData: boolean): unknown {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask, isData));
  if (!isRecord(value) || (!isData && value.type === "image")) return value;
  const fields = Object.entries(value).map(([key, field]) => {
    if (isData) return [mask(key), maskValue(field, mask, true)];
    return [key, STRUCTURE.has(key) ? field : maskValue(field, mask, key === "arguments")];
  });
  return Object.fromEntries(fields);
}

export function masked<T>(value: T, mask: Mask | undefined): T {
  return mask ? (maskValue(value, mask, false) as T) : value;
}
