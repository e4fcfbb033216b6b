/** Fits the archive that the model is shown to the request in hand. */
import { halveToFit, type Room } from "../chain/budget.js";
import { reasonOf } from "../chain/methods.js";
import type { Budget, Measure, Replay } from "../types.js";
import type { AgentMessage } from "./agent/api.js";
import { billedTokens } from "./backoff.js";
import type { Situation } from "./situation.js";
import type { Pass } from "./timeline.js";

export interface Fit {
  /** As it was at the compaction, but for the threshold. */
  room: Room;
  live: Measure;
  budget: Required<Budget>;
  archive: Replay;
}

/** The tokens of all but the archive. A provider's count, where there is one, is better than any estimate. */
async function restTokens(situation: Situation, messages: AgentMessage[], live: Measure): Promise<number> {
  const { answered } = situation.session.backoff;
  const last = messages.findLastIndex(({ role, stopReason }) => role === "assistant" && stopReason !== "error");
  const billed = billedTokens(messages[last]);
  if (answered?.billed !== billed) return situation.fixed + live.tokens;
  const archive = answered.archive * situation.surchargeOf(situation.timeline.shown);
  return Math.max(0, billed - archive) + (await situation.measure(messages.slice(last + 1))).tokens;
}

/** The budget of a pass beside `rest`, the other messages of the request. */
export async function budgetFor(situation: Situation, pass: Pass, rest = situation.timeline.messages(pass.keeps)) {
  const { timeline, threshold } = situation;
  const live = await situation.measure(rest);
  const { fixed, kept } = pass.record ?? {
    fixed: situation.fixed,
    kept: (await situation.measure(timeline.messages(pass.keeps, pass.position))).tokens,
  };
  const budget = situation.budget(situation.allowance({ fixed, kept }, situation.surchargeOf(pass)), live);
  if (pass.record?.textOnly) budget.frames = 0;
  return { room: { threshold, fixed, kept }, live, budget };
}

async function replayOrText(situation: Situation, pass: Pass, budget: Required<Budget>, frameText?: true) {
  const { session, timeline } = situation;
  const options = { ...situation.options(budget), frameText };
  try {
    return await session.archives.replay(timeline, pass, options);
  } catch (error) {
    if (budget.frames === 0 || options.signal?.aborted) throw error;
    session.warnOnce(`History goes as text, as its frames could not be drawn: ${reasonOf(error)}`);
    return session.archives.replay(timeline, pass, { ...options, budget: { ...budget, frames: 0 } });
  }
}

/** The archive as a request with the `rest` would carry it. By default the rest is read from the session. */
export async function fitArchive(
  situation: Situation,
  pass: Pass,
  { rest = situation.timeline.messages(pass.keeps), frameText }: { rest?: AgentMessage[]; frameText?: true } = {},
): Promise<Fit> {
  const fit = await budgetFor(situation, pass, rest);
  const archive = await replayOrText(situation, pass, fit.budget, frameText);
  // Up to the threshold the host has its chance to compact. Half of what lies beyond is left for the reply.
  const ceiling = (situation.threshold + situation.window) / 2;
  const left = (ceiling - (await restTokens(situation, rest, fit.live))) / situation.surchargeOf(pass);
  if (archive.tokens <= left) return { ...fit, archive };
  const budget = { ...fit.budget, tokens: halveToFit(archive.tokens, left) };
  return { ...fit, budget, archive: await replayOrText(situation, pass, budget, frameText) };
}
