/** Plain-text renderings of previews and reports, for a terminal or a chat. */
import type { Arm, Calibration, Report, Spending } from "./types.js";

const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

const plural = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function dollars(value: number): string {
  const digits = value > 0 && value < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return value.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

/** The first column is aligned left and the others right. */
function table(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](width(column));
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

function spentLine({ requests, inputTokens, outputTokens, cost }: Spending): string {
  const price = cost === undefined ? "" : `, about ${dollars(cost)}`;
  return `Spent ${plural(requests, "request")} and ${whole(inputTokens + outputTokens)} tokens${price}.`;
}

/** Tells the user what a run will spend, before it starts. */
export function describePreview({ requests, inputTokens, outputTokens, cost }: Spending): string {
  if (requests === 0) return "This model takes no images, so nothing will be sent.";
  const price = cost === undefined ? "at a price that is not known" : `about ${dollars(cost)}`;
  return [
    `Up to ${plural(requests, "request")}: about ${whole(inputTokens)} tokens in and ${whole(outputTokens)} out, ${price}.`,
    "A model that thinks spends more. Only synthetic text is sent, never your history.",
  ].join("\n");
}

function verdict({ route, shape, defaultShape, results }: Calibration): string {
  if (shape === undefined) return `${route} read no shape well enough. Frames may be unreliable on it.`;
  if (shape === defaultShape) return `${route} reads its default, ${shape}, and earned no denser shape.`;
  const density = (name: string): number =>
    results.find((result) => result.shape === name)?.charsPerToken ?? Number.NaN;
  const ratio = (density(shape) / density(defaultShape)).toFixed(1);
  return `${route} reads ${shape}, at ${ratio} times the density of its default, ${defaultShape}.`;
}

export function describeCalibration(calibration: Calibration): string {
  const { route, results, passMark, frameTokens, spent } = calibration;
  if (results.length === 0) return `${route} takes no images, so there is nothing to calibrate.`;
  const rows = results.map(({ shape, pages, exact, asked, charsPerToken, passed }) => [
    shape,
    charsPerToken.toFixed(1),
    pages.join(" + "),
    `${exact}/${asked}`,
    passed ? "pass" : "fail",
  ]);
  return [
    verdict(calibration),
    "",
    ...table([["shape", "chars/token", "pages", "exact", "result"], ...rows]),
    "",
    `A pass took ${passMark} exact values on two pages.`,
    ...(frameTokens === undefined ? [] : [`The provider bills ${whole(frameTokens)} tokens for a full frame.`]),
    spentLine(spent),
  ].join("\n");
}

export function describeBenchmark({ route, arms, shape, frames, chars, estimate, spent }: Report): string {
  const row = (label: string, cell: (arm: Arm) => string): string[] => [label, ...arms.map(cell)];
  const turn = (arm: Arm, value?: number): string => (arm.name === "raw" ? "-" : (value?.toString() ?? "never"));
  const rows = [
    row("", ({ name }) => name),
    row("values recalled", ({ exact, asked }) => `${exact}/${asked}`),
    row("values still held", ({ held, asked }) => `${held}/${asked}`),
    row("one-time seconds", ({ oneTime }) => (oneTime.milliseconds / 1000).toFixed(2)),
    row("one-time tokens", ({ oneTime }) => whole(oneTime.inputTokens + oneTime.outputTokens)),
    row("tokens a turn", ({ tokensPerTurn }) => whole(tokensPerTurn)),
    row("even in tokens at turn", (arm) => turn(arm, arm.breakEvenTurn)),
  ];
  if (spent.cost !== undefined) {
    rows.push(
      row("one-time cost", ({ oneTime }) => dollars(oneTime.cost ?? 0)),
      row("cost a turn, cached", ({ costPerTurn }) => dollars(costPerTurn ?? 0)),
      row("even in money at turn", (arm) => turn(arm, arm.costBreakEvenTurn)),
    );
  }
  return [
    `${route} on a synthetic session of ${whole(chars)} characters, with ${plural(frames, "frame")} of ${shape}:`,
    "",
    ...table(rows),
    "",
    estimate ? "Token counts are estimates: the provider reported no usage." : "Token counts are the provider's.",
    spentLine(spent),
  ].join("\n");
}
