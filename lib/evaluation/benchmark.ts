/** Carries one synthetic history in four ways, and asks the model for values planted in it. */
import { planArchive, renderFrames, resolveShape } from "../api.js";
import { invalid } from "../bridge.js";
import type { Frame, Page, PlanOptions, Text } from "../types.js";
import { ANSWER_TOKENS, type Block, checkedSeed, Examiner, estimateTokens, textBlock } from "./examiner.js";
import { type Rates, ratesOf, spending } from "./prices.js";
import { countExact, makeProbes, type Probe, probeLine, question } from "./probes.js";
import { Random } from "./random.js";
import { routeName } from "./route.js";
import { blockText, type SyntheticMessage, syntheticSession } from "./synthetic/session.js";
import type { Arm, BenchmarkOptions, BenchmarkSetup, Report, Spending } from "./types.js";

const REQUESTS = 5;
const DEFAULT_CHARS = 100_000;
const MIN_CHARS = 5_000;

/** Several times what the largest context window holds. */
const MAX_CHARS = 20_000_000;

/** The length that the summary prompt asks for. */
const SUMMARY_TOKENS = 2_000;

const SUMMARY_PROMPT = textBlock(
  "The session above is about to be removed from your context. Write the summary from which you will continue it, " +
    "in at most 1,000 words. Keep the user's goals and constraints, decisions, files changed, open problems, " +
    "and any exact names and values that may be needed later.",
);

/** Of every four values, the user says one, the assistant one, and tools print two. */
const SPEAKERS = ["user", "toolResult", "assistant", "toolResult"] as const;

/** An arm that is made and not yet read. */
interface History {
  name: Arm["name"];
  blocks: Block[];
  /** All that the blocks say or print. */
  text: string;
  oneTime: Arm["oneTime"];
}

/** Spreads the probes evenly over the session, each on a line of its own at a random place in its message. */
function plant(random: Random, messages: SyntheticMessage[], probes: Probe[]): void {
  for (const [index, probe] of probes.entries()) {
    const spoken = messages.filter(({ role }) => role === SPEAKERS[index % SPEAKERS.length]);
    const [block] = (spoken[Math.floor(((index + 0.5) * spoken.length) / probes.length)] as SyntheticMessage).content;
    const lines = block.text.split("\n");
    block.text = lines.toSpliced(random.int(1, lines.length), 0, probeLine(random, probe)).join("\n");
  }
}

function sessionChars({ chars, model }: BenchmarkSetup): number {
  // No tokenizer gives under 2 characters a token on this text, so one character a token leaves half the window free.
  const size = chars ?? Math.max(MIN_CHARS, Math.min(DEFAULT_CHARS, model.contextWindow || DEFAULT_CHARS));
  if (Number.isInteger(size) && size >= MIN_CHARS && size <= MAX_CHARS) return size;
  throw invalid(`chars is ${String(size)}; give an integer from ${MIN_CHARS} to ${MAX_CHARS}.`);
}

async function planned(name: Arm["name"], messages: SyntheticMessage[], options: PlanOptions): Promise<History> {
  const started = performance.now();
  // A synthetic session holds no pictures.
  const plan = (await planArchive(messages, options)).blocks as (Text | Page)[];
  const { model, shape, frameSize, route, signal } = options;
  const pages = plan.filter((block) => block.type === "page");
  const frames = pages.length > 0 ? await renderFrames(pages, { model, shape, frameSize, route, signal }) : [];
  const blocks = plan.map((block) => (block.type === "page" ? (frames.shift() as Frame) : block));
  const oneTime = {
    ...spending(0, 0, 0, ratesOf(model as BenchmarkSetup["model"])),
    milliseconds: performance.now() - started,
  };
  return { name, blocks, text: plan.map(({ text }) => text).join(""), oneTime };
}

/** Makes the three arms that need no model. */
async function prepare(options: BenchmarkSetup, seed: number) {
  const { model, shape, frameSize, route, signal, budget } = options;
  const reader = { model, shape, frameSize, route };
  const { name, vision } = resolveShape(model, reader);
  if (!vision) throw invalid(`${routeName(model)} takes no images, so frames cannot be compared on it.`);

  const random = new Random(seed);
  const messages = syntheticSession({ chars: sessionChars(options), seed });
  const probes = makeProbes(random, 0);
  plant(random, messages, probes);

  const text = messages.map(({ role, content }) => `${role}: ${content.map(blockText).join("\n")}`).join("\n\n");
  const free = { ...spending(0, 0, 0, ratesOf(model)), milliseconds: 0 };
  const raw: History = { name: "raw", blocks: [textBlock(text)], text, oneTime: free };
  const transcript = await planned("transcript", messages, { model, signal, budget: { frames: 0, tokens: Infinity } });
  const frames = await planned("frames", messages, { ...reader, signal, budget });
  return { raw, transcript, frames, probes, shape: name, ask: textBlock(question(probes, "the session above")) };
}

async function summarise(examiner: Examiner, raw: History, rates?: Rates): Promise<History> {
  const started = performance.now();
  const { reply, inputTokens, outputTokens } = await examiner.ask("writing a summary", [...raw.blocks, SUMMARY_PROMPT]);
  const oneTime = { ...spending(1, inputTokens, outputTokens, rates), milliseconds: performance.now() - started };
  return { name: "summary", blocks: [textBlock(`Summary of the session:\n${reply}`)], text: reply, oneTime };
}

/** The first turn by which a saving on every turn has repaid an outlay. */
function repaidBy(outlay: number, saving: number): number | undefined {
  return saving > 0 ? Math.max(1, Math.ceil(outlay / saving)) : undefined;
}

/** The raw history is already in the cache. Any other arm is written to it on its first turn. */
function breakEven({ oneTime, tokensPerTurn }: Arm, rawTokens: number, rates?: Rates): Partial<Arm> {
  const saving = rawTokens - tokensPerTurn;
  const breakEvenTurn = repaidBy(oneTime.inputTokens + oneTime.outputTokens, saving);
  if (breakEvenTurn === undefined) return {};
  if (!rates) return { breakEvenTurn };
  const outlay = (oneTime.cost ?? 0) + tokensPerTurn * (rates.cacheWrite - rates.cacheRead);
  return { breakEvenTurn, costBreakEvenTurn: repaidBy(outlay, saving * rates.cacheRead) };
}

export async function benchmark(options: BenchmarkOptions): Promise<Report> {
  const seed = checkedSeed(options);
  const examiner = new Examiner(options, REQUESTS);
  const rates = ratesOf(options.model);
  const { raw, transcript, frames, probes, shape, ask } = await prepare(options, seed);
  const summary = await summarise(examiner, raw, rates);

  const arms: Arm[] = [];
  for (const { name, blocks, text, oneTime } of [raw, transcript, summary, frames]) {
    const { reply, inputTokens } = await examiner.ask(`recalling from ${name}`, [...blocks, ask]);
    const tokensPerTurn = Math.max(0, inputTokens - estimateTokens([ask], options));
    const arm: Arm = {
      name,
      exact: countExact(probes, reply),
      held: probes.filter(({ value }) => text.includes(value)).length,
      asked: probes.length,
      oneTime,
      tokensPerTurn,
      ...(rates && { costPerTurn: tokensPerTurn * rates.cacheRead }),
    };
    arms.push({ ...arm, ...breakEven(arm, (arms[0] ?? arm).tokensPerTurn, rates) });
  }
  return {
    arms,
    shape,
    frames: frames.blocks.filter(({ type }) => type === "image").length,
    chars: raw.text.length,
    estimate: !examiner.reported,
    route: routeName(options.model),
    seed,
    spent: examiner.spent,
  };
}

export async function preview(options: BenchmarkSetup): Promise<Spending> {
  const { raw, transcript, frames, ask } = await prepare(options, checkedSeed(options));
  const questions = [ask, ask, ask, ask];
  const sent = [...raw.blocks, SUMMARY_PROMPT, ...raw.blocks, ...transcript.blocks, ...frames.blocks, ...questions];
  const outputTokens = SUMMARY_TOKENS + questions.length * ANSWER_TOKENS;
  return spending(REQUESTS, estimateTokens(sent, options) + SUMMARY_TOKENS, outputTokens, ratesOf(options.model));
}
