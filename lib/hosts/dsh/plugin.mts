/** The DeepSeek Harness plugin: DSH's basic back end, which picks regions, locks and commits, with our method chain. */
import type { Context } from "@deepseek-ai/cordis";
import { type Agent, assembleContextFor } from "@deepseek-ai/dsh-agent";
import type { CommandId } from "@deepseek-ai/dsh-commands";
import type { CompactionResult, CompactionTrigger } from "@deepseek-ai/dsh-compaction";
import { type BasicCompactionConfig, BasicCompactionEngine } from "@deepseek-ai/dsh-compaction-basic";
import type {} from "@deepseek-ai/dsh-token-meter";
import z from "@deepseek-ai/schemastery";
import { reasonOf } from "../../chain/methods.js";
import { smallestSource } from "./budget.mjs";
import { command } from "./command.mjs";
import { asArchive, type Node, surface } from "./log.mjs";
import { recallTool } from "./recall.mjs";
import { refitAfterFailure, refitForRequest, shownArchive } from "./refit.mjs";
import { type Setup, setUp, type Target } from "./route.mjs";
import { checkHeadroom, FIELDS, followSettings, policyOf, type Settings } from "./settings.mjs";
import { type Summary, summarize } from "./summarize.mjs";

type Config = Settings & BasicCompactionConfig;
type Input = Parameters<BasicCompactionEngine["summarize"]>[0];

class SourceTooSmall extends Error {}

const keysOf = (config: Config, ours: boolean): object =>
  Object.fromEntries(Object.entries(config).filter(([key]) => Object.hasOwn(FIELDS, key) === ours));

export default class SnapcompactEngine extends BasicCompactionEngine {
  static override inject = [...BasicCompactionEngine.inject, "attachments", "settings", "systemPrompt", "tools"];
  static override Config = z.object({ ...BasicCompactionEngine.Config.dict, ...FIELDS }) as z<BasicCompactionConfig>;

  // Cordis calls a service through a proxy, which `#private` fields do not allow.
  private readonly settings: () => Settings;
  private readonly selected = new WeakMap<Agent, Target>();
  private readonly overflowing = new WeakSet<Agent>();

  constructor(ctx: Context, config: Config) {
    super(ctx, keysOf(config, false));
    this.settings = followSettings(ctx, keysOf(config, true) as Settings);
    // The base class reads its policy from here at each step, so an edit of the settings applies at once.
    const { retainRatio: _, ...fixed } = this.config;
    Object.defineProperty(this, "config", { get: () => ({ ...fixed, ...policyOf(this.settings()) }) });

    this.watchRequests(ctx);
    ctx.tools.register(recallTool((agent, signal) => this.setUp(agent, signal)));
    ctx.inject(["commands"], ({ commands }) => {
      commands.register(command(({ agent, signal }) => this.setUpIdle(agent, signal)));
    });
  }

  private watchRequests(ctx: Context): void {
    const warn = (error: unknown): void => ctx.logger.warn(`snapcompact: refit failed: ${reasonOf(error)}`);

    // The log names only the last request's route. The next one's shows first in the prompt's variables.
    ctx.on(
      "system-prompt/assemble",
      async (_assembly, { agent }, next) => {
        const assembly = await next();
        const { provider, model } = assembly.variables;
        if (agent && provider && model) this.selected.set(agent, { provider, model });
        return assembly;
      },
      { prepend: true },
    );

    ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
      const archive = shownArchive(agent.session);
      if (archive)
        await this.setUp(agent, signal)
          .then((setup) => refitForRequest(setup, archive, messages))
          .catch(warn);
      return next();
    });

    // A tail in tokens can be judged only against a route's window. By now the user's message is safe in the log.
    ctx.on(
      "agent/request",
      async ({ signal }, next) => {
        const request = await next();
        const { provider, model } = request;
        const info = await ctx.llm.resolveModelInfo(provider, model, signal).catch(() => undefined);
        const settings = this.settingsFor(request);
        checkHeadroom(settings, settings.minHeadroomRatio, info?.context?.contextWindow);
        return request;
      },
      { prepend: true },
    );

    ctx.on("agent/request-error", async ({ agent, failure, signal }, next) => {
      const action = await next();
      const archive = shownArchive(agent.session);
      if (action || !archive || signal.aborted) return action;
      const changed = await this.setUp(agent, signal, agent.session.requestHeader()?.config)
        .then((setup) => refitAfterFailure(setup, archive, failure))
        .catch(warn);
      return changed ? { kind: "retry" } : undefined;
    });
  }

  private settingsFor({ provider, model }: Target): Settings {
    const settings = this.settings();
    const own = this.config.modelPolicies.find((policy) => policy.provider === provider && policy.model === model);
    const { retainRatio, retainTokens } = own && (own.retainRatio ?? own.retainTokens) !== undefined ? own : settings;
    return { ...settings, thresholdRatio: own?.thresholdRatio ?? settings.thresholdRatio, retainRatio, retainTokens };
  }

  private async setUp(agent: Agent, signal?: AbortSignal, route?: Target): Promise<Setup> {
    const { provider, model } =
      route ?? this.selected.get(agent) ?? agent.session.requestHeader()?.config ?? agent.options;
    if (!provider || !model) throw new Error("This session has no model yet.");
    return setUp(this.ctx, agent, this.settingsFor({ provider, model }), { provider, model }, signal);
  }

  /** Between turns, the user may have picked a model that no step has used yet. */
  private async setUpIdle(agent: Agent, signal: AbortSignal): Promise<Setup> {
    if (agent.status === "idle") await this.ctx.systemPrompt.assemble(assembleContextFor(agent, signal));
    return this.setUp(agent, signal);
  }

  /** An archive that the region would only replay again is no source. */
  private isTooSmall(setup: Setup, region: readonly Node[]): boolean {
    const fresh = region.filter((node) => !asArchive(node));
    const tokens = fresh.reduce((sum, { message }) => sum + this.ctx.tokenMeter.estimateMessage(message), 0);
    return tokens < smallestSource(setup);
  }

  override async compactIfNeeded(agent: Agent, trigger: CompactionTrigger, signal: AbortSignal) {
    if (trigger === "context-overflow") this.overflowing.add(agent);
    try {
      return await super.compactIfNeeded(agent, trigger, signal);
    } catch (error) {
      if (error instanceof SourceTooSmall) return null;
      throw error;
    } finally {
      this.overflowing.delete(agent);
    }
  }

  override async compactRegion(start: number, end: number, agent: Agent, signal?: AbortSignal) {
    const nodes = surface(agent.session);
    const order = agent.session.surface.nodes;
    const seqs = new Set(order.slice(order.indexOf(start), order.indexOf(end) + 1));
    const region = nodes.filter(({ seq }) => seqs.has(seq));
    // After an overflow any gain is needed.
    if (!this.overflowing.has(agent) && this.isTooSmall(await this.setUp(agent, signal), region)) {
      throw new SourceTooSmall("snapcompact: the region is under minSourceTokens.");
    }
    return super.compactRegion(start, end, agent, signal);
  }

  override async compactNow(agent: Agent, signal: AbortSignal, id?: CommandId): Promise<CompactionResult | null> {
    // DSH keeps the newest message.
    const region = surface(agent.session).slice(0, -1);
    if (agent.status === "idle" && this.isTooSmall(await this.setUpIdle(agent, signal), region)) return null;
    return super.compactNow(agent, signal, id);
  }

  protected override async summarize(input: Input, agent: Agent, signal?: AbortSignal): Promise<Summary> {
    const soft = (messages = input.messages) => super.summarize({ ...input, messages }, agent, signal);
    return summarize(await this.setUp(agent, signal), input.messages, soft, this.overflowing.has(agent));
  }
}
