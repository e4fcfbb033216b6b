/** Sizes an archive for a DSH session. DSH's meter takes any image for about 50 tokens, so it is no guide. */
import type { Message } from "@deepseek-ai/dsh-llm";
import { measure, resolveShape, textTokens } from "../../api.js";
import { archiveTokens, type Room, shareRoute } from "../../chain/budget.js";
import { DEFAULTS } from "../../settings/schema.js";
import type { Budget } from "../../types.js";
import { toCore } from "./messages.mjs";
import type { Setup } from "./route.mjs";

export const thresholdOf = ({ window, settings }: Setup): number => Math.floor(window * settings.thresholdRatio);

/** The tokens under which a source is not worth a compaction. */
export function smallestSource({ window, settings: { minSourceTokens } }: Setup): number {
  return minSourceTokens && Math.max(minSourceTokens, Math.ceil(window / 100));
}

/** What an archive may take beside the `kept` messages, within the limits of the user, the route and the attachments. */
export async function budgetBeside(
  setup: Setup,
  kept: readonly Message[],
): Promise<{ room: Room; budget: Required<Budget> }> {
  const { ctx, agent, settings, vision, options } = setup;
  const { model, shape, frameSize, route, signal } = options;
  const live = await measure(await toCore(kept, ctx.attachments, signal), { model, signal });
  const { system = "", tools = [] } = agent.session.requestHeader() ?? {};
  const fixed = textTokens(system + JSON.stringify(tools), { model });
  const room = { threshold: thresholdOf(setup), fixed, kept: live.tokens };

  const resolution = resolveShape(model, { shape, frameSize, route });
  const { maxImagesPerMessage, maxMessageImageBytes } = ctx.attachments.imageLimits;
  const wanted = {
    tokens: Math.min(archiveTokens(room), settings.maxArchiveTokens || Number.POSITIVE_INFINITY),
    frames: vision ? Math.min(settings.maxFrames ?? resolution.defaultFrames, maxImagesPerMessage) : 0,
    bytes: Math.min(DEFAULTS.maxFrameBytes, maxMessageImageBytes),
  };
  return { room, budget: shareRoute(wanted, resolution, { ...live, tokens: live.tokens + fixed }) };
}
