/** Sends a run's requests one at a time, and keeps count of what they cost. */
import { randomInt } from "node:crypto";
import { textTokens } from "../api.js";
import { invalid, signalOf } from "../bridge.js";
import { SnapcompactError } from "../errors.js";
import type { Frame, Text } from "../types.js";
import { ratesOf, spending } from "./prices.js";
import { routeName } from "./route.js";
import type { Ask, AskOptions, EvaluationOptions, Spending, Usage } from "./types.js";

export type Block = Text | Frame;

export interface Exchange {
  reply: string;
  inputTokens: number;
  outputTokens: number;
  /** True when `inputTokens` is the provider's count. */
  reported: boolean;
}

/** A reply of 24 names and random values, at about 15 tokens a line. */
export const ANSWER_TOKENS = 360;

export const textBlock = (text: string): Text => ({ type: "text", text });

/** Checks the options that every run and preview takes, and returns the run's seed. */
export function checkedSeed(options: EvaluationOptions): number {
  signalOf(options);
  routeName(options.model);
  const seed = options.seed ?? randomInt(2 ** 32);
  if (!Number.isSafeInteger(seed)) throw invalid(`seed is ${String(seed)}; give an integer.`);
  return seed;
}

export function estimateTokens(blocks: readonly Block[], { model }: EvaluationOptions): number {
  return blocks.reduce(
    (sum, block) => sum + (block.type === "text" ? textTokens(block.text, { model }) : block.tokens),
    0,
  );
}

const tokenCount = (value: unknown): number => (Number.isFinite(value) ? Math.max(0, value as number) : 0);

/** Waits for `ask`, or for the abort if that comes first: the caller's function may ignore its signal. */
async function send(ask: Ask, blocks: Block[], signal?: AbortSignal): Promise<{ text: string; usage?: Usage }> {
  signal?.throwIfAborted();
  let onAbort = (): void => {};
  let answer: Awaited<ReturnType<Ask>>;
  try {
    answer = await new Promise((resolve, reject) => {
      onAbort = reject;
      signal?.addEventListener("abort", onAbort);
      Promise.resolve(ask(blocks, { signal })).then(resolve, reject);
    });
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new SnapcompactError("ASK_FAILED", `The request to the model failed: ${reason}`, { cause });
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
  if (typeof answer === "string") return { text: answer };
  if (typeof answer?.text !== "string") throw invalid("ask must resolve to a string or to { text, usage }.");
  return answer;
}

export class Examiner {
  readonly #options: EvaluationOptions & AskOptions;
  readonly #limit: number;
  readonly #exchanges: Exchange[] = [];

  /** `limit` is the most requests that the run will send. */
  constructor(options: EvaluationOptions & AskOptions, limit: number) {
    if (typeof options.ask !== "function") throw invalid("ask must be a function.");
    if (typeof (options.onProgress ?? options.ask) !== "function") throw invalid("onProgress must be a function.");
    this.#options = options;
    this.#limit = limit;
  }

  get requestsLeft(): number {
    return this.#limit - this.#exchanges.length;
  }

  /** True when the provider has reported usage for every request. */
  get reported(): boolean {
    return this.#exchanges.every(({ reported }) => reported);
  }

  get spent(): Spending {
    const total = (field: "inputTokens" | "outputTokens"): number =>
      this.#exchanges.reduce((sum, exchange) => sum + exchange[field], 0);
    return spending(this.#exchanges.length, total("inputTokens"), total("outputTokens"), ratesOf(this.#options.model));
  }

  async ask(step: string, blocks: Block[]): Promise<Exchange> {
    const { ask, onProgress, signal } = this.#options;
    signal?.throwIfAborted();
    onProgress?.({ request: this.#exchanges.length + 1, requests: this.#limit, step });
    const { text, usage } = await send(ask, blocks, signal);
    const billed = tokenCount(usage?.input) + tokenCount(usage?.cacheRead) + tokenCount(usage?.cacheWrite);
    const exchange = {
      reply: text,
      inputTokens: billed || estimateTokens(blocks, this.#options),
      outputTokens: tokenCount(usage?.output) || estimateTokens([textBlock(text)], this.#options),
      reported: billed > 0,
    };
    this.#exchanges.push(exchange);
    return exchange;
  }
}
