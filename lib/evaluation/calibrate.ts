/** Finds the densest shape that a model reads. docs/evaluation.md states the rule and its error rates. */
import { resolveShape } from "../api.js";
import type { Frame, ReaderOptions, ShapeName, Text } from "../types.js";
import { ANSWER_TOKENS, checkedSeed, Examiner, estimateTokens, textBlock } from "./examiner.js";
import { drawTestPage } from "./page.js";
import { ratesOf, spending } from "./prices.js";
import { countExact, makeProbes, PROBES_PER_SET, type Probe, question } from "./probes.js";
import { Random } from "./random.js";
import { routeName } from "./route.js";
import { toolTraffic } from "./synthetic/traffic.js";
import type { CalibrateOptions, Calibration, EvaluationOptions, ShapeResult, Spending } from "./types.js";

const MAX_REQUESTS = 8;
const PAGES_PER_SHAPE = 2;
const CANDIDATES: ShapeName[] = ["sans9", "sans13", "sans15"];

/** Values of 48 by which a shape may trail the default, since two readings of one shape differ that much by chance. */
const ALLOWANCE = 2;

/** Values of 48 below which no shape passes, however badly the default was read. */
const FLOOR = 36;

interface Sheet {
  frame: Frame;
  question: Text;
  probes: Probe[];
}

interface Trial {
  shape: ShapeName;
  sheets: Sheet[];
  charsPerToken: number;
}

function readerOf({ model, frameSize, route }: EvaluationOptions, shape?: ShapeName): ReaderOptions {
  return { model, frameSize, route, shape };
}

/** Draws every page before any is paid for: the default's first, then the candidates' from the densest down. */
async function prepare(options: EvaluationOptions, seed: number): Promise<Trial[]> {
  const { name, vision } = resolveShape(options.model, readerOf(options));
  if (!vision) return [];
  const random = new Random(seed);
  const trials: Trial[] = [];
  for (const shape of new Set([name as ShapeName, ...CANDIDATES])) {
    const sheets: Sheet[] = [];
    while (sheets.length < PAGES_PER_SHAPE) {
      const probes = makeProbes(random, trials.length * PAGES_PER_SHAPE + sheets.length);
      const drawing = { ...readerOf(options, shape), signal: options.signal };
      const { frame } = await drawTestPage(random, toolTraffic(random), probes, drawing);
      sheets.push({ frame, probes, question: textBlock(question(probes, "the image above")) });
    }
    const total = (field: "chars" | "tokens"): number => sheets.reduce((sum, { frame }) => sum + frame[field], 0);
    trials.push({ shape, sheets, charsPerToken: total("chars") / total("tokens") });
  }
  return trials;
}

/** A trial that was read, with what its last request held and was billed. */
interface Outcome {
  result: ShapeResult;
  last: Sheet;
  inputTokens: number;
}

/** Shows a trial's pages in turn, and stops once `passMark` is out of reach. */
async function read(examiner: Examiner, { shape, sheets, charsPerToken }: Trial, passMark: number): Promise<Outcome> {
  const pages: number[] = [];
  for (let exact = 0; ; ) {
    const last = sheets[pages.length] as Sheet;
    const step = `reading ${shape}, page ${pages.length + 1}`;
    const { reply, inputTokens } = await examiner.ask(step, [last.frame, last.question]);
    const count = countExact(last.probes, reply);
    pages.push(count);
    exact += count;
    const unasked = (sheets.length - pages.length) * PROBES_PER_SET;
    if (unasked > 0 && exact + unasked >= passMark) continue;
    const asked = pages.length * PROBES_PER_SET;
    return { result: { shape, pages, exact, asked, charsPerToken, passed: exact >= passMark }, last, inputTokens };
  }
}

/** Asks the last question again without its frame. The difference in the bill is free of the host's own prompt. */
async function learnPrice(examiner: Examiner, outcome: Outcome): Promise<number | undefined> {
  const { inputTokens, reported } = await examiner.ask("pricing a frame", [outcome.last.question]);
  const billed = outcome.inputTokens - inputTokens;
  return reported && billed > 0 ? billed : undefined;
}

export async function calibrate(options: CalibrateOptions): Promise<Calibration> {
  const seed = checkedSeed(options);
  const examiner = new Examiner(options, MAX_REQUESTS);
  const [usual, ...candidates] = await prepare(options, seed);
  const results: ShapeResult[] = [];
  let passMark = FLOOR;
  let best: Outcome | undefined;

  if (usual) {
    const outcome = await read(examiner, usual, FLOOR);
    results.push(outcome.result);
    passMark = Math.max(FLOOR, outcome.result.exact - ALLOWANCE);
    if (outcome.result.passed) best = outcome;
  }
  for (const trial of candidates) {
    if (best && best.result.charsPerToken >= trial.charsPerToken) break;
    // Where usage is reported, one request is kept back for the price.
    if (examiner.requestsLeft < PAGES_PER_SHAPE + Number(examiner.reported)) break;
    const outcome = await read(examiner, trial, passMark);
    results.push(outcome.result);
    if (outcome.result.passed) best = outcome;
  }

  let earned: Pick<Calibration, "shape" | "frameSize" | "frameTokens"> = {};
  if (best) {
    const frameTokens = examiner.reported ? await learnPrice(examiner, best) : undefined;
    earned = { shape: best.result.shape, frameSize: best.last.frame.width, ...(frameTokens && { frameTokens }) };
  }
  const defaultShape = resolveShape(options.model, readerOf(options)).name as ShapeName;
  return { ...earned, defaultShape, passMark, results, route: routeName(options.model), seed, spent: examiner.spent };
}

export async function preview(options: EvaluationOptions): Promise<Spending> {
  const sheets = (await prepare(options, checkedSeed(options))).flatMap((trial) => trial.sheets);
  const requests = sheets.length > 0 ? Math.min(MAX_REQUESTS, sheets.length + 1) : 0;
  const blocks = sheets.flatMap((sheet) => [sheet.frame, sheet.question]);
  return spending(requests, estimateTokens(blocks, options), requests * ANSWER_TOKENS, ratesOf(options.model));
}
