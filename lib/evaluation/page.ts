/** Draws one full frame of filler with probes planted evenly through it. */
import { renderFrames, resolveShape } from "../api.js";
import { invalid } from "../bridge.js";
import type { Frame, Page, RenderOptions, Span } from "../types.js";
import { type Probe, probeLine } from "./probes.js";
import type { Random } from "./random.js";
import type { Line } from "./synthetic/traffic.js";

export interface TestPage {
  frame: Frame;
  /** What the frame prints. */
  text: string;
}

/** Puts each planted line before one of the filler's lines, in that line's ink. */
function interleave(filler: Line[], planted: string[]): Line[] {
  const lines = [...filler];
  for (let index = planted.length - 1; index >= 0; index--) {
    const at = Math.floor(((index + 0.5) * filler.length) / planted.length);
    lines.splice(at, 0, { text: planted[index] as string, dim: filler[at]?.dim ?? true });
  }
  return lines;
}

const join = (lines: Line[]): string => lines.map(({ text }) => text).join("\n");

function dimSpans(lines: Line[]): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const { text, dim } of lines) {
    const end = start + text.length;
    const last = spans.at(-1);
    if (dim && last?.end === start - 1) last.end = end;
    else if (dim && end > start) spans.push({ start, end, ink: "dim" });
    start = end + 1;
  }
  return spans;
}

/** The largest count that fits, given that 0 does and that some count does not. */
async function mostThatFits(fits: (count: number) => Promise<boolean>): Promise<number> {
  let low = 0;
  let high = 256;
  while (await fits(high)) [low, high] = [high, high * 2];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (await fits(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** Takes more lines from the endless `filler` than the page holds. */
export async function drawTestPage(
  random: Random,
  filler: Iterator<Line, never>,
  probes: readonly Probe[],
  options: RenderOptions,
): Promise<TestPage> {
  const planted = probes.map((probe) => probeLine(random, probe));
  const taken: Line[] = [];
  const linesWith = (count: number): Line[] => {
    while (taken.length < count) taken.push(filler.next().value);
    return interleave(taken.slice(0, count), planted);
  };
  const draw = (count: number): Promise<Frame[]> => renderFrames(join(linesWith(count)), options);
  const fits = async (count: number): Promise<boolean> => (await draw(count)).length === 1;

  const { name, shape, width } = resolveShape(options.model, options);
  if (!(await fits(0))) {
    throw invalid(`A ${width} px frame of ${name} cannot hold ${probes.length} test values; give a larger frameSize.`);
  }
  const count = await mostThatFits(fits);
  const [{ height, tokens }] = (await draw(count)) as [Frame];
  const lines = linesWith(count);
  const page: Page = { type: "page", text: join(lines), spans: dimSpans(lines), width, height, tokens, shape };
  const [frame] = (await renderFrames([page], options)) as [Frame];
  return { frame, text: page.text };
}
