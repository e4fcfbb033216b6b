/** The `session_before_compact` hook. */
import { replay } from "../api.js";
import {
  type Abilities,
  boundedHistory,
  ChainError,
  describeFailures,
  type History,
  type Method,
  runChain,
  textOf,
} from "../chain/methods.js";
import { isRecord, type Json } from "../session/entry.js";
import type { Budget, Compaction, CompactOptions, Measure } from "../types.js";
import { ask } from "./agent/agent.js";
import type { CompactEvent, Preparation, SessionEntry } from "./agent/api.js";
import type { Source } from "./archives.js";
import { billedTokens } from "./backoff.js";
import { nativeArchive } from "./native.js";
import { type ArchiveRecord, headline, summaryWith } from "./record.js";
import { budgetFor } from "./replaying.js";
import type { Situation } from "./situation.js";

export type Answer = { compaction: Json } | { cancel: true } | undefined;

/** A summariser's input, as a share of the threshold. The rest covers its prompt, its reply and a wrong estimate. */
const HISTORY_SHARE = 0.6;

/** Where the host would keep more than this share of the threshold, the next compaction would follow at once. */
const CROWDED_SHARE = 0.75;

/** The share of the free room that is kept then. */
const RESCUED_SHARE = 0.25;

/** The text that stands in the session entry, for a reader without the extension. */
const DIGEST_TOKENS = 1500;

/** Marks the place from which a context goes on when all of its messages are retired. */
const BOUNDARY_ENTRY = "snapcompact-boundary";

/** The methods to try, in order. OMP has its own chain, and asks only for its `snapcompact` step. */
export function methodOrder(situation: Situation, budget: Required<Budget>): readonly Method[] {
  const { session, settings, route, noFrames } = situation;
  const isStep = session.agent.ownChain() !== undefined;
  // Where frames are out only for now, or OMP would go on to draw them itself, text keeps the archive whole.
  const asText = budget.frames === 0 && (isStep || (route.vision && !noFrames));
  const order: readonly Method[] = isStep ? ["snapcompact"] : settings.methodOrder;
  return asText ? [...new Set(order.map((method) => (method === "snapcompact" ? "shake" : method)))] : order;
}

/** `soft` only readies Pi's summariser, which runs when the hook declines. */
export function abilitiesOf({ session, model, noFrames }: Situation, signal?: AbortSignal): Abilities<History> {
  const { agent, context } = session;
  const call: Abilities["ask"] = async ({ system, text }) =>
    (await ask(agent, context, { model, system, content: [{ type: "text", text }], signal })).text;
  return { noFrames, ask: context.model && call, soft: async (history) => ({ value: await history() }) };
}

/** The host's cut, unless what it keeps leaves no room: one tool result can be larger than the window. */
async function chooseCut(situation: Situation, proposed: number): Promise<{ cut: number; kept: Measure }> {
  const { timeline, threshold, fixed } = situation;
  const kept = await situation.measure(timeline.messages(proposed));
  if (fixed + kept.tokens <= CROWDED_SHARE * threshold) return { cut: proposed, kept };
  const cuts = [...timeline.cuts(proposed), timeline.length];
  const keeping = (index: number) => situation.measure(timeline.messages(cuts[index] as number));
  let [low, high] = [0, cuts.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((await keeping(middle)).tokens <= RESCUED_SHARE * (threshold - fixed)) high = middle;
    else low = middle + 1;
  }
  return { cut: cuts[low] as number, kept: await keeping(low) };
}

function firstKeptId({ session, timeline }: Situation, cut: number): string {
  if (cut < timeline.length) return timeline.idAt(cut) as string;
  session.api.appendEntry(BOUNDARY_ENTRY, {});
  return session.context.sessionManager.getLeafId() as string;
}

async function retire<T>(situation: Situation, cut: number, job: (source: Source) => Promise<T>): Promise<T> {
  const { archive } = situation.timeline;
  const budget = archive ? (await budgetFor(situation, archive)).budget : {};
  return situation.session.archives.retire(situation.timeline, cut, situation.options(budget), job);
}

/**
 * Gives the next method all that is retired, as one message. Left alone, it would get only our short summary.
 * `previousSummary` would not do: Pi copies it into the result when the retired messages are part of a single turn.
 */
function handOver(preparation: Preparation, { text }: History): void {
  const { snapcompact: _, ...preserved } = preparation.previousPreserveData ?? {};
  Object.assign(preparation, {
    messagesToSummarize: [{ role: "user", content: [{ type: "text", text }], timestamp: Date.now() }],
    turnPrefixMessages: [],
    isSplitTurn: false,
    previousSummary: undefined,
    previousPreserveData: preparation.previousPreserveData && preserved,
  });
}

const historyTokens = ({ threshold }: Situation): number => Math.ceil(HISTORY_SHARE * threshold);

async function stepAside(situation: Situation, preparation: Preparation, always = false): Promise<undefined> {
  const { timeline } = situation;
  if (!timeline.archive && !always) return undefined;
  const history = await retire(situation, timeline.positionOf(preparation.firstKeptEntryId), ({ messages, options }) =>
    boundedHistory(messages, { ...situation.options({}), ...options }, historyTokens(situation)),
  );
  handOver(preparation, history);
  return undefined;
}

interface Made {
  method: ArchiveRecord["method"];
  archive: Compaction;
  options: CompactOptions & { budget: Required<Budget> };
  cut: number;
  kept: number;
  surcharge: number;
}

async function entryFor(situation: Situation, made: Made, tokensBefore: number): Promise<Json> {
  const { session, timeline, fixed } = situation;
  const { method, archive, options, cut, kept, surcharge } = made;
  const tokensAfter = Math.round(fixed + kept + archive.tokens * surcharge);
  const wantsFrames = session.agent.ownChain() !== undefined || situation.settings.methodOrder.includes("snapcompact");
  const record: ArchiveRecord = {
    method,
    textOnly: method === "shake" && (options.budget.frames > 0 || !wantsFrames) ? true : undefined,
    checkpoint: session.archives.remember(timeline, cut, archive.checkpoint),
    fixed,
    kept,
    tokensAfter,
    surcharge: surcharge > 1 ? { route: session.route, factor: surcharge } : undefined,
  };
  const heading = headline(archive, tokensBefore, tokensAfter);
  // OMP would replay them to any model, and under any later masking.
  const isNative = session.agent.ownChain() !== undefined && !session.secrets.mask && !options.includeThinking;
  const preserveData = isNative ? nativeArchive(archive, options.budget.tokens) : undefined;
  const entry = { shortSummary: heading, details: { snapcompact: record }, preserveData };
  if (preserveData) return { ...entry, summary: heading };
  const { previous: _p, previousSummary: _s, ...shared } = options;
  const budget = { tokens: Math.min(DIGEST_TOKENS, options.budget.tokens), frames: 0 };
  const digest = await replay(archive.checkpoint, { ...shared, budget, includeThinking: false });
  return { ...entry, summary: summaryWith(heading, textOf(digest)) };
}

/** False after a failed request, or where no usage is reported: the host's own count then leaves the frames out. */
function isBilled(branch: SessionEntry[]): boolean {
  const reply = branch.findLast(({ message }) => isRecord(message) && message.role === "assistant")?.message;
  return isRecord(reply) && reply.stopReason !== "error" && billedTokens(reply) > 0;
}

async function runMethods(situation: Situation, { preparation, branchEntries, signal }: CompactEvent): Promise<Answer> {
  const { session, timeline, fixed } = situation;
  const { cut, kept } = await chooseCut(situation, timeline.positionOf(preparation.firstKeptEntryId));
  session.backoff.compacting(fixed + kept.tokens);
  const surcharge = session.backoff.surcharge ?? situation.surchargeOf(timeline.archive);
  const budget = situation.budget(situation.allowance({ fixed, kept: kept.tokens }, surcharge), kept);
  const { outcome, options } = await retire(situation, cut, async (source) => {
    const options = { ...situation.options(budget), ...source.options };
    const job = { order: methodOrder(situation, budget), messages: source.messages, options };
    const outcome = await runChain({
      ...abilitiesOf(situation, signal),
      ...job,
      historyTokens: historyTokens(situation),
    });
    return { outcome, options };
  });
  session.failures = describeFailures(outcome.failures);
  if (session.failures) session.warnOnce(`Compacting with ${outcome.method}, since ${session.failures}`);
  const firstKeptEntryId = firstKeptId(situation, cut);
  if (outcome.method === "soft") {
    handOver(Object.assign(preparation, { firstKeptEntryId }), outcome.value);
    return undefined;
  }
  const { sourceTokens } = outcome.method === "handoff" ? outcome.history : outcome.compaction;
  const tokensBefore = isBilled(branchEntries) ? preparation.tokensBefore : fixed + kept.tokens + sourceTokens;
  if (outcome.method === "handoff") return { compaction: { summary: outcome.text, firstKeptEntryId, tokensBefore } };
  const made = { method: outcome.method, archive: outcome.compaction, options, cut, kept: kept.tokens, surcharge };
  return { compaction: { ...(await entryFor(situation, made, tokensBefore)), firstKeptEntryId, tokensBefore } };
}

/** Resolves to nothing where another method or extension is to compact. */
export async function beforeCompact(situation: Situation, event: CompactEvent): Promise<Answer> {
  const { session, enabled } = situation;
  const { preparation, customInstructions } = event;
  const isChosen = (preparation.settings.strategy ?? "snapcompact") === "snapcompact";
  if (!enabled || !isChosen || customInstructions?.trim()) return stepAside(situation, preparation);
  try {
    return await runMethods(situation, event);
  } catch (error) {
    if (!(error instanceof ChainError)) throw error;
    session.failures = describeFailures(error.failures);
    // OMP goes on to its own drawing, which masks nothing, so it gets our masked text or does not run.
    if (session.agent.ownChain() && !session.secrets.fault) return stepAside(situation, preparation, true);
    session.warnOnce(error.message);
    return { cancel: true };
  }
}
