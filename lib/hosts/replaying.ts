/** Fits the archive that the model is shown to the request in hand. */
import { halveToFit, type Room } from "../chain/budget.js";
import type { Budget, Measure, Replay } from "../types.js";
import type { AgentMessage } from "./agent/api.js";
import type { Situation } from "./situation.js";
import type { Pass } from "./timeline.js";

export interface Fit {
  /** As it was at the compaction, but for the threshold. */
  room: Room;
  live: Measure;
  budget: Required<Budget>;
}

/** The tokens of all but the archive. A provider's count, where there is one, is better than any estimate. */
async function restTokens(situation: Situation, messages: AgentMessage[], live: Measure): Promise<number> {
  const { answered } = situation.session.backoff;
  const last = messages.findLastIndex(({ role, stopReason }) => role === "assistant" && stopReason !== "error");
  const usage = messages[last]?.usage as Record<string, number> | undefined;
  const billed = ["input", "cacheRead", "cacheWrite", "output"].reduce((sum, key) => sum + (usage?.[key] ?? 0), 0);
  if (answered?.billed !== billed) return situation.fixed + live.tokens;
  const archive = answered.archive * situation.surchargeOf(situation.timeline.shown);
  return Math.max(0, billed - archive) + (await situation.measure(messages.slice(last + 1))).tokens;
}

/** `messages` is the rest of the request. By default it is read from the session. */
export async function fitArchive(situation: Situation, pass: Pass, messages?: AgentMessage[]): Promise<Fit> {
  const { timeline, threshold, window } = situation;
  const rest = messages ?? timeline.messages(pass.keeps);
  const live = await situation.measure(rest);
  const { fixed, kept } = pass.record ?? {
    fixed: situation.fixed,
    kept: (await situation.measure(timeline.messages(pass.keeps, pass.position))).tokens,
  };
  const surcharge = situation.surchargeOf(pass);
  // Up to the threshold the host has its chance to compact. Half of what lies beyond is left for the reply.
  const left = (threshold + window) / 2 - (await restTokens(situation, rest, live));
  const budget = situation.budget(halveToFit(situation.allowance({ fixed, kept }, surcharge), left / surcharge), live);
  if (pass.record?.method === "shake") budget.frames = 0;
  return { room: { threshold, fixed, kept }, live, budget };
}

/** The archive as the next request would carry it. */
export async function replayShown(
  situation: Situation,
  pass: Pass,
  frameText?: true,
): Promise<Fit & { archive: Replay }> {
  const fit = await fitArchive(situation, pass);
  const options = { ...situation.options(fit.budget), frameText };
  return { ...fit, archive: await situation.session.archives.replay(situation.timeline, pass, options) };
}
