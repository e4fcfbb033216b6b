/** How the viewer and the command line word the figures of a replay. */
import type { Omission, PlanFigures, Replay } from "../types.js";

export type Block = Replay["blocks"][number];

export const OMISSION_NAMES: Record<Omission["kind"], string> = {
  image: "images",
  output: "tool output",
  call: "tool calls",
  assistant: "assistant text",
  summary: "summaries",
  user: "user messages",
};

/** `toLocaleString` would load ICU, which takes longer than a small compaction. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(value: number, singular: string, plural = `${singular}s`): string {
  return `${grouped(value)} ${value === 1 ? singular : plural}`;
}

export function kindOf(block: Block): "text" | "frame" | "picture" {
  if (block.type === "text") return "text";
  return "turn" in block ? "picture" : "frame";
}

/** Rounds down, so that a saving is never overstated. */
export function saving({ tokens, sourceTokens }: Pick<PlanFigures, "tokens" | "sourceTokens">): string {
  if (tokens >= sourceTokens) return "no saving";
  const percent = Math.floor((100 * (sourceTokens - tokens)) / sourceTokens);
  return `${percent === 0 ? "under 1" : percent}% fewer`;
}
