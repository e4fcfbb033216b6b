import { encodeLines, invalid, run, runSync, signalOf } from "./bridge.js";
import type {
  CallOptions,
  Checkpoint,
  Compaction,
  CompactOptions,
  Frame,
  Measure,
  Message,
  Model,
  Page,
  Plan,
  PlanOptions,
  ReaderOptions,
  RecallRequest,
  RecallResult,
  RenderOptions,
  Replay,
  ReplayOptions,
  Resolution,
  Shape,
  ShapeName,
  StoreOptions,
} from "./types.js";

/** Leaves out the host's bookkeeping, which no model sees and which can be large or circular. */
function modelView(message: Message): unknown {
  if (typeof message !== "object" || message === null || Array.isArray(message)) return message;
  const { details: _d, usage: _u, providerPayload: _p, ...visible } = message as Message & Record<string, unknown>;
  return visible;
}

function encodeMessages(messages: readonly Message[], options: CallOptions): Promise<Uint8Array[]> {
  return encodeLines(messages, "messages", modelView, signalOf(options));
}

/** Lays messages out as text and pages within a budget, without storing anything. */
export async function planArchive<M extends Message>(messages: readonly M[], options: PlanOptions = {}): Promise<Plan> {
  return run("plan", options, await encodeMessages(messages, options));
}

/** Draws a text, or the pages of a plan, as PNG frames. */
export async function renderFrames(input: string | readonly Page[], options: RenderOptions = {}): Promise<Frame[]> {
  if (typeof input !== "string" && !Array.isArray(input)) throw invalid("input must be a string or an array of pages.");
  const { blocks } = await (typeof input === "string"
    ? run<{ blocks: Frame[] }>("renderText", options, [Buffer.from(input)])
    : run<{ blocks: Frame[] }>("renderPages", options, await encodeLines(input, "pages", (p) => p, signalOf(options))));
  return blocks;
}

/** Archives messages exactly, and returns the blocks that stand in for the whole archive. */
export async function compact<M extends Message>(
  messages: readonly M[],
  options: CompactOptions = {},
): Promise<Compaction> {
  return run("compact", options, await encodeMessages(messages, options));
}

/** Gives the blocks for a checkpoint, fitted to the model and budget of the moment. */
export function replay(checkpoint: Checkpoint, options: ReplayOptions = {}): Promise<Replay> {
  return run("replay", options, [], { checkpoint });
}

/** Lists, reads or searches the exact text behind a checkpoint, a page at a time. */
export function recall(
  checkpoint: Checkpoint,
  request: RecallRequest,
  store: StoreOptions & CallOptions = {},
): Promise<RecallResult> {
  return run("recall", store, [], { checkpoint, request });
}

/** Removes a store's cached frames and the leftovers of interrupted writes. It never removes a segment. */
export function cleanUp(store: CallOptions & { dir: string }): Promise<{ files: number; bytes: number }> {
  return run("cleanUp", store);
}

/** Frees a memory-only archive: this checkpoint, and every other that shares a segment with it, stops working. */
export async function release(checkpoint: Checkpoint): Promise<void> {
  await run("release", {}, [], { checkpoint });
}

/** Prices messages as they are, with the estimator that plans use. */
export async function measure<M extends Message>(
  messages: readonly M[],
  options: ReaderOptions & CallOptions = {},
): Promise<Measure> {
  return run("measure", options, await encodeMessages(messages, options));
}

/** Tells which shape, frame size, price and limits a model gets, and which rules gave them. */
export function resolveShape(model?: Model, options: Omit<ReaderOptions, "model"> = {}): Resolution {
  return runSync("resolveShape", { ...options, model });
}

/** The built-in shapes. */
export function shapes(): Record<ShapeName, Shape> {
  return runSync("shapes", {});
}

/** Estimates what a text costs a model. */
export function textTokens(text: string, options: ReaderOptions = {}): number {
  return runSync("textTokens", options, { text });
}

/** Prices an image of the given size in pixels, after any resizing by the provider. */
export function imageTokens(width: number, height: number, options: ReaderOptions = {}): number {
  return runSync("imageTokens", options, { width, height });
}
