/** The figures of a result, for people and as JSON. */
import type { Model, Omission, PlanFigures, Replay } from "../types.js";
import { counted, grouped, kindOf, OMISSION_NAMES, saving } from "../viewer/wording.js";
import { table } from "./terminal.js";

export function figuresOf(replay: Replay, model: Model | undefined) {
  const { turns, shape, sourceTokens, transcriptTokens, tokens, estimate, omitted } = replay;
  const frames = replay.blocks.filter((block) => kindOf(block) === "frame").length;
  return { model: model?.id, shape, turns, frames, sourceTokens, transcriptTokens, tokens, estimate, omitted };
}

export function describeReader(model: string | undefined, shape: string): string {
  return `${model ?? "an unknown model"}, shape ${shape}`;
}

export function describeTokens(
  figures: Pick<PlanFigures, "sourceTokens" | "tokens" | "estimate"> & { transcriptTokens?: number },
): string {
  const { sourceTokens, transcriptTokens, tokens, estimate } = figures;
  const rows = [["Before", grouped(sourceTokens), "tokens as raw text"]];
  if (transcriptTokens !== undefined) rows.push(["", grouped(transcriptTokens), "tokens as a transcript in text"]);
  rows.push([
    "After",
    grouped(tokens),
    `tokens, ${saving(figures)}${estimate ? " (the price of a frame is a guess)" : ""}`,
  ]);
  return table(rows, [1]);
}

function describeOmitted(omitted: readonly Omission[]): string {
  const entries = new Map<string, number>();
  for (const gap of omitted) entries.set(gap.kind, (entries.get(gap.kind) ?? 0) + gap.entries);
  const kinds = Object.entries(OMISSION_NAMES).filter(([kind]) => entries.has(kind));
  const counts = kinds.map(([kind, name]) => `${name} (${grouped(entries.get(kind) ?? 0)})`);
  return counts.length === 0
    ? "The budget forced nothing out."
    : `Omitted or shortened to fit the budget: ${counts.join(", ")}.`;
}

export function describeFigures(figures: ReturnType<typeof figuresOf>): string {
  const { turns, frames, model, shape, omitted } = figures;
  const form = frames === 0 ? "text only" : `text and ${counted(frames, "frame")}`;
  const heading = `${counted(turns, "turn")} as ${form}, for ${describeReader(model, shape)}`;
  return `${heading}\n\n${describeTokens(figures)}\n\n${describeOmitted(omitted)}`;
}
