/** The model, settings, limits and branch of one moment. Any of them can change between two hooks. */
import { join } from "node:path";
import { measure, resolveShape, textTokens } from "../api.js";
import { archiveTokens, MIN_TOKENS, type Room, shareRoute } from "../chain/budget.js";
import { reasonOf } from "../chain/methods.js";
import { RECALL_TOOL } from "../chain/recall-tool.js";
import { applyCalibration, loadCalibration } from "../evaluation/saved.js";
import type { SavedCalibration } from "../evaluation/types.js";
import { isRecord } from "../session/entry.js";
import { type Resolved, resolveSettings } from "../settings/layers.js";
import type { Budget, Measure, Message, PlanOptions, ReaderOptions, Resolution } from "../types.js";
import type { AgentModel, SessionEntry } from "./agent/api.js";
import type { Session } from "./session.js";
import { homeIn } from "./store.js";
import { type Pass, Timeline } from "./timeline.js";

/** The custom entry in which `/snapcompact on` and `off` are saved. */
export const SWITCH_ENTRY = "snapcompact-switch";

/** What Pi gives a model that declares none. */
const DEFAULT_WINDOW = 128_000;

/** A reserve that swallows the window would leave no room at all. */
const MIN_THRESHOLD_SHARE = 0.1;

/** OMP's schemas are functions that can describe themselves. */
const schemaOf = (parameters: unknown): unknown =>
  (parameters as { toJsonSchema?: () => unknown } | undefined)?.toJsonSchema?.() ?? parameters;

export class Situation {
  readonly session: Session;
  readonly timeline: Timeline;
  readonly model: AgentModel;
  readonly settings: Resolved;
  readonly enabled: boolean;
  readonly calibration?: SavedCalibration;
  /** The user's reader options, with the calibration applied. */
  readonly reader: ReaderOptions;
  readonly route: Resolution;
  readonly window: number;
  readonly threshold: number;
  readonly #signal?: AbortSignal;
  #fixed?: number;

  /** Throws `ADDON_MISSING` when the addon cannot load. */
  constructor(session: Session, signal?: AbortSignal, branch?: readonly SessionEntry[]) {
    const { agent, context } = session;
    const warn = (problem: string): void => session.warnOnce(problem);
    this.session = session;
    this.#signal = signal;
    this.timeline = new Timeline(branch ?? context.sessionManager.getBranch());
    this.model = context.model ?? { id: "unknown" };
    resolveShape(this.model);
    this.settings = resolveSettings(agent.layers(context, warn), process.env, this.model, warn);
    const chosen = this.timeline.saved(SWITCH_ENTRY);
    this.enabled = isRecord(chosen) ? chosen.enabled === true : this.settings.enabled;
    try {
      this.calibration = loadCalibration(this.calibrationFile, this.model);
    } catch (error) {
      warn(reasonOf(error));
    }
    this.reader = applyCalibration(this.settings.reader, this.calibration);
    const route = resolveShape(this.model, this.reader);
    this.route = { ...route, maxImages: Math.min(route.maxImages, agent.imageCap(this.model)) };
    this.window = this.model.contextWindow || DEFAULT_WINDOW;
    this.threshold = Math.max(agent.threshold(context, this.window), Math.floor(this.window * MIN_THRESHOLD_SHARE));
  }

  get calibrationFile(): string {
    return join(homeIn(this.session.agent.dir), "calibration.json");
  }

  /** Why the host forbids frames, if it does. */
  get noFrames(): string | undefined {
    const { agent, context, secrets } = this.session;
    if (agent.blocksImages(context)) return "images.blockImages is set";
    return this.settings.maxFrames === 0 ? "maxFrames is 0" : secrets.fault;
  }

  /** The tokens of the system prompt and the tools. */
  get fixed(): number {
    if (this.#fixed !== undefined) return this.#fixed;
    const { api, context } = this.session;
    const active = new Set(api.getActiveTools());
    const tools = api.getAllTools().filter(({ name }) => active.has(name));
    const declared = tools.map(({ name, description, parameters }) => [name, description, schemaOf(parameters)]);
    this.#fixed = textTokens([context.getSystemPrompt(), JSON.stringify(declared)].flat().join("\n"), this.reader);
    return this.#fixed;
  }

  measure(messages: readonly Message[]): Promise<Measure> {
    return measure(messages, { ...this.reader, signal: this.#signal });
  }

  /** What the provider was found to bill for an archive, as a multiple of the estimate, when `pass` was made. */
  surchargeOf(pass: Pass | undefined): number {
    const { route, factor = 1 } = pass?.record?.surcharge ?? {};
    return route === this.session.route && factor > 1 ? factor : 1;
  }

  /** The tokens that an archive may take in `room`, by the estimate. */
  allowance(room: Omit<Room, "threshold">, surcharge: number): number {
    return Math.max(MIN_TOKENS, Math.floor(archiveTokens({ ...room, threshold: this.threshold }) / surcharge));
  }

  /** Every limit at once, for an archive of at most `tokens` beside the `live` messages. */
  budget(tokens: number, live: Measure): Required<Budget> {
    const { cap } = this.session.backoff;
    const { maxFrames = this.route.defaultFrames, maxFrameBytes } = this.settings;
    const frames = this.noFrames || !this.route.vision ? 0 : Math.min(maxFrames, cap.frames ?? maxFrames);
    const wanted = { tokens: Math.min(tokens, cap.tokens ?? tokens), frames, bytes: maxFrameBytes };
    return shareRoute(wanted, this.route, { ...live, tokens: live.tokens + this.fixed });
  }

  options<B extends Budget>(budget: B): PlanOptions & { budget: B } {
    const { includeThinking, dimToolResults } = this.settings;
    const { api, context } = this.session;
    const recallTool = api.getActiveTools().includes(RECALL_TOOL.name) ? RECALL_TOOL.name : undefined;
    const shared = { includeThinking, dimToolResults, recallTool, cwd: context.cwd, signal: this.#signal };
    return { ...this.reader, ...shared, budget };
  }
}
