/** Draws one full frame of filler with probes planted evenly through it. */
import { renderFrames, resolveShape } from "../api.js";
import { invalid } from "../bridge.js";
import { SnapcompactError } from "../errors.js";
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

/** A line break takes the ink of the line after it, since it shares one mark with that line's indentation. */
function dimSpans(lines: Line[]): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const [index, { text, dim }] of lines.entries()) {
    const end = start + Math.sign(index) + text.length;
    const last = spans.at(-1);
    if (dim && last?.end === start) last.end = end;
    else if (dim && end > start) spans.push({ start, end, ink: "dim" });
    start = end;
  }
  return spans;
}

/** Takes more lines from the endless `filler` than the page holds. */
export async function drawTestPage(
  random: Random,
  filler: Iterator<Line, never>,
  probes: readonly Probe[],
  options: RenderOptions,
): Promise<TestPage> {
  const { name, shape, width, height, frameTokens: tokens } = resolveShape(options.model, options);
  const planted = probes.map((probe) => probeLine(random, probe));
  const taken: Line[] = [];

  /** Draws the probes among `count` lines of filler, if they fit. */
  const draw = async (count: number): Promise<TestPage | undefined> => {
    while (taken.length < count) taken.push(filler.next().value);
    const lines = interleave(taken.slice(0, count), planted);
    const text = lines.map((line) => line.text).join("\n");
    const page: Page = { type: "page", text, spans: dimSpans(lines), width, height, tokens, shape };
    try {
      const [frame] = (await renderFrames([page], options)) as [Frame];
      return { frame, text };
    } catch (error) {
      // `resolveShape` has accepted the options, so what is refused is the length of the text.
      if (error instanceof SnapcompactError && error.code === "INVALID_ARGUMENT") return undefined;
      throw error;
    }
  };

  let fullest = await draw(0);
  if (!fullest) {
    throw invalid(`A ${width} px frame of ${name} cannot hold ${probes.length} test values; give a larger frameSize.`);
  }
  for (let fits = 0, overflows = Infinity; overflows - fits > 1; ) {
    const count = overflows === Infinity ? Math.max(256, 2 * fits) : (fits + overflows) >> 1;
    const page = await draw(count);
    if (page) [fits, fullest] = [count, page];
    else overflows = count;
  }
  return fullest;
}
