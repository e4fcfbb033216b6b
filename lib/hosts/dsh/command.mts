/** `/snapcompact`. */
import type { CommandDefinition, CommandInvocation } from "@deepseek-ai/dsh-commands";
import { reasonOf } from "../../chain/methods.js";
import {
  type Ask,
  benchmark,
  calibrate,
  describeBenchmark,
  describeCalibration,
  describePreview,
  previewBenchmark,
  previewCalibration,
  removeCalibration,
  saveCalibration,
} from "../../evaluation/index.js";
import { ask } from "./ask.mjs";
import { PLUGIN } from "./log.mjs";
import { plainText, toDsh } from "./messages.mjs";
import { imagesIn, refitAsText, shownArchive } from "./refit.mjs";
import { calibrationFile, type Setup } from "./route.mjs";
import { describeStatus } from "./status.mjs";

const HINT = "status | text | benchmark [run] | calibrate [run|reset]";

function askOn({ ctx, target }: Setup): Ask {
  return async (blocks, { signal }) => {
    const reply = await ask(ctx, await toDsh(blocks, ctx.attachments), { ...target, signal });
    const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = reply.usage ?? {};
    const usage = {
      input: inputTokens,
      output: outputTokens,
      cacheRead: cacheReadTokens,
      cacheWrite: cacheWriteTokens,
    };
    return { text: plainText(reply.blocks), usage: reply.usage && usage };
  };
}

function needVision({ vision, target }: Setup): void {
  if (!vision) throw new Error(`${target.model} declares no image input, so there is nothing to measure.`);
}

/** A calibration starts from the user's settings, never from an earlier calibration. */
function calibrationOf(setup: Setup) {
  needVision(setup);
  const { model, frameSize, route } = setup.reader;
  return { model, frameSize, route, signal: setup.options.signal };
}

function benchmarkOf(setup: Setup) {
  needVision(setup);
  const { model, shape, frameSize, route, signal } = setup.options;
  const budget = { frames: setup.ctx.attachments.imageLimits.maxImagesPerMessage };
  return { model, shape, frameSize, route, signal, budget };
}

const offer = (preview: string, name: string): string => `${preview}\nTo start, enter /snapcompact ${name} run`;

const ACTIONS = new Map<string, (setup: Setup) => Promise<string>>(
  Object.entries({
    status: describeStatus,
    async text(setup: Setup) {
      const { ctx, agent } = setup;
      const archive = shownArchive(agent.session);
      if (!archive || imagesIn(archive) === 0) return "The archive holds no images.";
      await agent.runMaintenance(() => refitAsText(setup, archive, "The frames were turned into text on request."));
      await ctx.sessions.flush(agent.session);
      return "The archive is text until the next compaction.";
    },
    benchmark: async (setup: Setup) => offer(describePreview(await previewBenchmark(benchmarkOf(setup))), "benchmark"),
    "benchmark run": async (setup: Setup) =>
      describeBenchmark(await benchmark({ ...benchmarkOf(setup), ask: askOn(setup) })),
    calibrate: async (setup: Setup) =>
      offer(describePreview(await previewCalibration(calibrationOf(setup))), "calibrate"),
    async "calibrate run"(setup: Setup) {
      const result = await calibrate({ ...calibrationOf(setup), ask: askOn(setup) });
      const saved = saveCalibration(calibrationFile(), result);
      return describeCalibration(result) + (saved ? "\nSaved. To undo it, enter /snapcompact calibrate reset" : "");
    },
    async "calibrate reset"({ target, reader }: Setup) {
      const removed = removeCalibration(calibrationFile(), reader.model);
      return removed ? `${target.model} is back to its default shape.` : `${target.model} has no calibration.`;
    },
  }),
);

export function command(setUp: (invocation: CommandInvocation) => Promise<Setup>): CommandDefinition {
  return {
    name: PLUGIN,
    description: "Show how old turns are compacted, or measure how well this model reads frames",
    input: { hint: HINT },
    async handler(invocation) {
      const action = ACTIONS.get(invocation.rawInput.trim().split(/\s+/).join(" ") || "status");
      if (!action) return { kind: "error", text: `Usage: /snapcompact ${HINT}` };
      try {
        return { kind: "success", text: await action(await setUp(invocation)) };
      } catch (error) {
        invocation.signal.throwIfAborted();
        return { kind: "error", text: reasonOf(error) };
      }
    },
  };
}
