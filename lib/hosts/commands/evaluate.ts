/** `/snapcompact calibrate` and `benchmark`. Both send synthetic pages only, never the session. */
import * as evaluation from "../../evaluation/index.js";
import { ask } from "../agent/agent.js";
import { imageOf } from "../inline.js";
import type { Situation } from "../situation.js";

/** Escape, plain and in the kitty keyboard protocol. */
const ESCAPE_KEYS = ["\u001b", "\u001b[27u"];

type Run = (options: evaluation.AskOptions & { signal: AbortSignal }) => Promise<string>;

async function confirmAndRun(situation: Situation, name: string, cost: evaluation.Spending, agreed: boolean, run: Run) {
  const { session, model } = situation;
  const { agent, context } = session;
  const notice = evaluation.describePreview(cost);
  if (!agreed && !context.hasUI) return `${notice}\nTo go ahead, run /snapcompact ${name} yes`;
  if (agreed) session.tell(notice);
  else if (!(await context.ui.confirm(`Run ${name} on ${session.route}?`, notice))) return "Nothing was sent.";
  if (session.evaluation) return "Another run is going on. /snapcompact cancel stops it.";
  const controller = new AbortController();
  const { signal } = controller;
  session.evaluation = controller;
  const stopListening = context.ui.onTerminalInput((key) => {
    if (ESCAPE_KEYS.includes(key)) controller.abort();
    return undefined;
  });
  try {
    return await run({
      signal,
      ask: (blocks) =>
        ask(agent, context, {
          model,
          content: blocks.map((block) => (block.type === "text" ? block : imageOf(block))),
          signal,
        }),
      onProgress({ request, requests, step }) {
        const progress = `${name} ${request}/${requests}, ${step}`;
        if (context.hasUI) session.setFooter(`${progress} (Esc cancels)`);
        else session.tell(progress);
      },
    });
  } catch (error) {
    if (signal.aborted) return `The ${name} run was cancelled, and nothing was saved.`;
    throw error;
  } finally {
    stopListening();
    session.evaluation = undefined;
  }
}

function modelOf({ session, model, window, route }: Situation): evaluation.EvaluationOptions["model"] {
  if (!session.context.model) throw new Error("Choose a model first.");
  if (!route.vision) throw new Error(`${session.route} takes no images.`);
  if (session.agent.blocksImages(session.context)) throw new Error("images.blockImages is set, so no image is sent.");
  return { ...model, contextWindow: window };
}

export async function runCalibration(situation: Situation, agreed: boolean): Promise<string> {
  const { settings, calibrationFile } = situation;
  const setup = { model: modelOf(situation), route: settings.reader.route };
  return confirmAndRun(situation, "calibrate", await evaluation.previewCalibration(setup), agreed, async (options) => {
    const result = await evaluation.calibrate({ ...setup, ...options });
    const report = evaluation.describeCalibration(result);
    if (!evaluation.saveCalibration(calibrationFile, result)) return report;
    const use = settings.reader.shape === "auto" ? "`auto` uses it from now on" : "it applies once `shape` is `auto`";
    return `${report}\nSaved: ${use}. To undo: /snapcompact calibrate reset`;
  });
}

export function resetCalibration({ session, model, calibrationFile }: Situation): string {
  const had = evaluation.removeCalibration(calibrationFile, model);
  return had ? `${session.route} is back on its default shape.` : `${session.route} has no calibration.`;
}

export async function runBenchmark(situation: Situation, agreed: boolean): Promise<string> {
  const { route, reader, settings } = situation;
  const frames = Math.min(route.maxImages, settings.maxFrames || route.defaultFrames);
  const setup = { ...reader, model: modelOf(situation), budget: { frames, bytes: settings.maxFrameBytes } };
  return confirmAndRun(situation, "benchmark", await evaluation.previewBenchmark(setup), agreed, async (options) =>
    evaluation.describeBenchmark(await evaluation.benchmark({ ...setup, ...options })),
  );
}
