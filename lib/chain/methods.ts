/** Tries compaction methods in order. It knows no host: each one passes in how to reach its model and summariser. */
import { compact, resolveShape, textTokens } from "../api.js";
import type { Checkpoint, Compaction, CompactOptions, Message, Replay } from "../types.js";
import { handoffPrompt, type Prompt } from "./handoff.js";

export const METHODS = ["snapcompact", "handoff", "shake", "soft"] as const;
export type Method = (typeof METHODS)[number];

/** What decides whether a method can run at all. */
export interface Abilities<Soft = unknown> {
  /** Why nothing may be drawn, where the host knows of a reason. A text-only model needs none. */
  noFrames?: string;
  /** Makes one model call without tools, and resolves to the whole reply. `handoff` needs it. */
  ask?: (prompt: Prompt) => Promise<string>;
  /**
   * Runs the host's summariser, or readies it. `history` gives the earlier archive and the messages as bounded text.
   * Report `tokens` where the summary is known, so that one which is too large passes to the next method.
   */
  soft?: (history: () => Promise<History>) => Promise<{ value: Soft; tokens?: number }>;
}

export interface Job<Soft> extends Abilities<Soft> {
  order: readonly Method[];
  messages: readonly Message[];
  /** For `compact`. Every method's result has to fit `budget.tokens`. */
  options: CompactOptions & { budget: { tokens: number } };
  /** The most history that a model call may be given. */
  historyTokens: number;
  /** A deadline for the `snapcompact` method alone. Past it, the next method runs. */
  renderMs?: number;
  /** The host's own check of a result. A throw counts as that method's failure. */
  accept?: (result: Result<Soft>) => Promise<void>;
}

/** All that a compaction retires, as text without thinking. */
export interface History {
  text: string;
  /** Names the exact text, so that `recall` works after a summary too. */
  checkpoint: Checkpoint;
  sourceTokens: number;
}

export interface Failure {
  method: Method;
  reason: string;
  error?: unknown;
}

export type Result<Soft> =
  | { method: "snapcompact" | "shake"; compaction: Compaction }
  | { method: "handoff"; text: string; tokens: number; history: History }
  | { method: "soft"; value: Soft };

/** The winner's result, and why each method before it lost. */
export type Outcome<Soft> = Result<Soft> & { failures: Failure[] };

export function describeFailures(failures: readonly Failure[]): string {
  return failures.map(({ method, reason }) => `${method}: ${reason}`).join("\n");
}

export class ChainError extends Error {
  override readonly name = "ChainError";
  readonly failures: readonly Failure[];

  constructor(failures: readonly Failure[]) {
    super(`No compaction method succeeded.\n${describeFailures(failures) || "methodOrder is empty."}`);
    this.failures = failures;
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Tells why a method cannot run, or nothing if it can. */
export function obstacle(method: Method, abilities: Abilities, options: CompactOptions): string | undefined {
  if (method === "soft") return abilities.soft ? undefined : "the host offers no summariser";
  if (method === "handoff" && !abilities.ask) return "there is no model to call";
  try {
    const { vision } = resolveShape(options.model);
    if (method !== "snapcompact") return undefined;
    if (!vision) return `${options.model?.id} takes no images`;
    return abilities.noFrames ?? (options.budget?.frames === 0 ? "the request has no room for a frame" : undefined);
  } catch (error) {
    return reasonOf(error);
  }
}

/** Joins the text of a replay that has no frames. */
export function textOf({ blocks }: Pick<Replay, "blocks">): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Archives the messages after `options.previous`, and writes the whole archive as text of at most `tokens`. */
export async function boundedHistory(
  messages: readonly Message[],
  options: CompactOptions,
  tokens: number,
): Promise<History> {
  const budget = { tokens, frames: 0 };
  const result = await compact(messages, { ...options, budget, includeThinking: false, force: true });
  return { text: textOf(result), checkpoint: result.checkpoint, sourceTokens: result.sourceTokens };
}

function checkSize(tokens: number, budget: number, sourceTokens: number): void {
  if (tokens > budget) throw new Error(`its ${tokens} tokens exceed the budget of ${budget}`);
  if (tokens >= sourceTokens) throw new Error(`its ${tokens} tokens are no fewer than the ${sourceTokens} it replaces`);
}

async function draw<Soft>({ messages, options, renderMs }: Job<Soft>): Promise<Compaction> {
  if (renderMs === undefined) return compact(messages, options);
  const deadline = AbortSignal.timeout(renderMs);
  const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline;
  return compact(messages, { ...options, signal }).catch((error) => {
    throw deadline.aborted ? new Error(`drawing took over ${renderMs} ms`) : error;
  });
}

async function attempt<Soft>(method: Method, job: Job<Soft>, history: () => Promise<History>): Promise<Result<Soft>> {
  const { messages, options, ask, soft } = job;
  const { budget } = options;
  const reason = obstacle(method, job, options);
  if (reason !== undefined) throw new Error(reason);
  if (method === "snapcompact") return { method, compaction: await draw(job) };
  if (method === "handoff" && ask) {
    const retired = await history();
    const text = (await ask(handoffPrompt(retired.text, budget.tokens))).trim();
    if (text === "") throw new Error("the model's reply was empty");
    const tokens = textTokens(text, { model: options.model });
    checkSize(tokens, budget.tokens, retired.sourceTokens);
    return { method, text, tokens, history: retired };
  }
  if (method === "soft" && soft) {
    const { value, tokens } = await soft(history);
    if (tokens !== undefined) checkSize(tokens, budget.tokens, (await history()).sourceTokens);
    return { method, value };
  }
  return { method: "shake", compaction: await compact(messages, { ...options, budget: { ...budget, frames: 0 } }) };
}

/**
 * Resolves to the first result that fits the budget and is smaller than what it replaces.
 * An abort of `options.signal` rejects with its reason at once; a total failure rejects with a `ChainError`.
 */
export async function runChain<Soft = never>(job: Job<Soft>): Promise<Outcome<Soft>> {
  const { signal } = job.options;
  const failures: Failure[] = [];
  let written: Promise<History> | undefined;
  const history = (): Promise<History> => (written ??= boundedHistory(job.messages, job.options, job.historyTokens));
  for (const method of job.order) {
    signal?.throwIfAborted();
    try {
      const result = await attempt(method, job, history);
      signal?.throwIfAborted();
      await job.accept?.(result);
      return { ...result, failures };
    } catch (error) {
      signal?.throwIfAborted();
      failures.push({ method, reason: reasonOf(error), error });
    }
  }
  throw new ChainError(failures);
}
