/** The text of `/snapcompact status`. */
import { resolveShape } from "../../api.js";
import { archiveTokens } from "../../chain/budget.js";
import { obstacle, reasonOf } from "../../chain/methods.js";
import { loadCalibration } from "../../evaluation/saved.js";
import { budgetBeside, smallestSource, thresholdOf } from "./budget.mjs";
import { countImages, head, receiptOf } from "./log.mjs";
import { calibrationFile, routeName, type Setup } from "./route.mjs";
import { policyOf } from "./settings.mjs";

const figure = (value: number): string => value.toLocaleString("en-US");

function describeFrames({ vision, reader, options: { model, shape, frameSize, route } }: Setup): string {
  if (!vision) return "Frames: none, as the route declares no image input";
  const { name, rule, width, height, frameTokens, estimate } = resolveShape(model, { shape, frameSize, route });
  const saved = shape !== reader.shape && loadCalibration(calibrationFile(), model);
  const automatic = `the default for reader "${rule}"; /snapcompact calibrate may find a denser one`;
  const why = saved ? `calibrated on ${saved.date}` : shape === "auto" ? automatic : "your setting";
  return `Frames: ${width}x${height} px, ${estimate ? "about " : ""}${figure(frameTokens)} tokens each, in ${name} (${why})`;
}

async function describePlan(setup: Setup): Promise<string[]> {
  const { window, settings, options } = setup;
  const { retainRatio = 0, retainTokens = Math.floor(window * retainRatio) } = policyOf(settings);
  const { room, budget } = await budgetBeside(setup, []);
  const tokens = Math.min(budget.tokens, archiveTokens({ ...room, kept: retainTokens }));
  const methods = settings.methodOrder.map((method) => {
    const reason = method === "snapcompact" && obstacle(method, {}, { ...options, budget });
    return reason ? `${method} (cannot run: ${reason})` : method;
  });
  return [
    describeFrames(setup),
    `Chain: ${methods.join(", ")}`,
    `Budget: ${figure(tokens)} tokens and ${budget.frames} frames, beside ${figure(room.fixed)} of prompt and tools ` +
      `and a tail of ${figure(retainTokens)}`,
  ];
}

function describeLast({ agent }: Setup): string[] {
  const node = head(agent.session);
  const receipt = node && receiptOf(node);
  if (!receipt) return ["Last compaction: none"];
  const { method, sourceTokens, tokens, notes } = receipt;
  const images = countImages(node.message.content);
  return [
    `Last compaction: ${method}, ${figure(sourceTokens)} tokens to ${figure(tokens)}, with ${images} images`,
    ...notes,
  ];
}

export async function describeStatus(setup: Setup): Promise<string> {
  const { ctx, agent, target, window, notes } = setup;
  const used = ctx.tokenMeter.measure(agent.session).totalTokens;
  const plan = await describePlan(setup).catch((error) => [`Only DSH's summariser can run: ${reasonOf(error)}`]);
  return [
    `Route: ${routeName(target)}`,
    `Context: ${figure(used)} of ${figure(window)} tokens; compacts at ${figure(thresholdOf(setup))}, ` +
      `and skips a source under ${figure(smallestSource(setup))}`,
    ...plan,
    ...describeLast(setup),
    ...notes,
  ].join("\n");
}
