/** What a DSH route can take, in the core's terms. */
import type { Context } from "@deepseek-ai/cordis";
import type { Agent } from "@deepseek-ai/dsh-agent";
import { dshHomePath } from "@deepseek-ai/dsh-home-paths";
import { resolveShape } from "../../api.js";
import { reasonOf } from "../../chain/methods.js";
import { RECALL_TOOL } from "../../chain/recall-tool.js";
import type { SnapcompactError } from "../../errors.js";
import { applyCalibration, loadCalibration } from "../../evaluation/saved.js";
import type { Model, ReaderOptions, ReplayOptions } from "../../types.js";
import { PLUGIN } from "./log.mjs";
import type { Settings } from "./settings.mjs";

export interface Target {
  provider: string;
  model: string;
}

/** All that one piece of work needs: whose session it is, and who reads the result. */
export interface Setup {
  ctx: Context;
  agent: Agent;
  /** With the route's own policy, where `modelPolicies` gives one. */
  settings: Settings;
  target: Target;
  window: number;
  vision: boolean;
  /** The reader as the user set it up, before any calibration. */
  reader: ReaderOptions & { model: Model };
  /** For the core's calls. */
  options: ReplayOptions & { model: Model };
  /** Collects what the user should know. */
  notes: string[];
}

/** For a route that declares no window. DSH then compacts only on demand or on overflow. */
const ASSUMED_WINDOW = 128_000;

/** DSH's names for providers that the core's tables know by another. */
const PROVIDERS = new Map([["deepseek-official", "deepseek"]]);

export const calibrationFile = (): string => dshHomePath(PLUGIN, "calibrations.json");

export const routeName = ({ provider, model }: Target): string => `${provider}/${model}`;

/** The reader's frame size, unless DSH's attachment store would refuse it. */
function storableSize(ctx: Context, reader: ReaderOptions): number | undefined {
  const { maxImageDimension, maxImagePixels } = ctx.attachments.imageLimits;
  const limit = Math.min(maxImageDimension, Math.floor(Math.sqrt(maxImagePixels)));
  const { width, height } = resolveShape(reader.model, reader);
  return Math.max(width, height) > limit ? limit : reader.frameSize;
}

export async function setUp(
  ctx: Context,
  agent: Agent,
  settings: Settings,
  target: Target,
  signal?: AbortSignal,
): Promise<Setup> {
  const info = await ctx.llm.resolveModelInfo(target.provider, target.model, signal);
  const window = info.context?.contextWindow ?? ASSUMED_WINDOW;
  const input = info.inputModalities ?? ["text"];
  const provider = PROVIDERS.get(target.provider) ?? target.provider;
  const model = { id: target.model, provider, input, contextWindow: window };
  const { frameSize, routes } = settings;
  const { shape = settings.shape, ...route } = { ...routes[target.provider], ...routes[routeName(target)] };
  const reader = { model, shape, frameSize, route };
  const notes: string[] = [];
  let calibrated = reader;
  try {
    reader.frameSize = storableSize(ctx, reader);
    calibrated = applyCalibration(reader, loadCalibration(calibrationFile(), model));
    calibrated.frameSize = storableSize(ctx, calibrated);
  } catch (error) {
    // A missing addon fails the work itself, and is reported there.
    if ((error as SnapcompactError).code !== "ADDON_MISSING") notes.push(reasonOf(error));
  }
  const options = {
    ...calibrated,
    // One store serves every session, so a fork needs no copy of its parent's archive.
    dir: dshHomePath(PLUGIN, "store"),
    cwd: agent.session.header.cwd,
    recallTool: RECALL_TOOL.name,
    signal,
  };
  return { ctx, agent, settings, target, window, vision: input.includes("image"), reader, options, notes };
}
