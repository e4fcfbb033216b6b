/** OMP 18. */
import { join } from "node:path";
import { isRecord, type Json } from "../../session/entry.js";
import { type Agent, type Mask, RETRY_MESSAGE, requestOf } from "./agent.js";
import type { AgentModel, Context, ExtensionApi, Reply } from "./api.js";

interface OmpSettings {
  get(key: string): unknown;
  override(key: string, value: unknown): void;
  getGlobalSettings(): Json;
  getProjectSettings(): Json;
}

export interface OmpApi extends ExtensionApi {
  pi: { settings: OmpSettings; getAgentDir(): string };
}

/** OMP's own packages, which only the entry module can import. */
export interface OmpModules {
  ai(): Promise<{ completeSimple(model: AgentModel, request: object, options: object): Promise<Reply> }>;
  secrets(): Promise<{ buildSecretObfuscator(cwd: string, dir: string): Promise<{ obfuscate: Mask } | undefined> }>;
}

interface Registry {
  getApiKey(model: AgentModel): Promise<string | undefined>;
}

/** OMP drops the oldest images past these counts, without a marker. */
const IMAGE_CAPS: [number, string[]][] = [
  [200, ["openai", "openai-codex", "google", "google-vertex", "google-gemini-cli"]],
  [90, ["anthropic", "amazon-bedrock", "openrouter"]],
  [10, ["umans"]],
];
const OTHER_IMAGE_CAP = 5;

const DEFAULT_RESERVE_TOKENS = 16_384;
const RESERVE_SHARE = 0.15;

/** Anthropic allows four cache breakpoints, and OMP may spend two on the tools and the system prompt. */
const MESSAGE_BREAKPOINTS = 2;

const blocksOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/**
 * OMP takes a replaced message to differ at each request, and caches nothing from there on: every turn would be billed
 * in full. Ours are the same each time, so the breakpoints go back to the end.
 */
function restoreBreakpoints(payload: Json): void {
  const messages = blocksOf(payload.messages);
  const head = [...blocksOf(payload.tools), ...blocksOf(payload.system)].filter((block) => block.cache_control);
  const control = head.at(-1)?.cache_control;
  if (!control) return;
  for (const block of messages.flatMap(({ content }) => blocksOf(content))) delete block.cache_control;
  const count = Math.min(MESSAGE_BREAKPOINTS, 4 - head.length);
  for (const message of messages.slice(Math.max(0, messages.length - count))) {
    if (typeof message.content === "string") message.content = [{ type: "text", text: message.content }];
    const last = blocksOf(message.content).findLast(({ type }) => !String(type).includes("thinking"));
    if (last) last.cache_control = control;
  }
}

/** The same keys switch on OMP's own inline drawing, which would draw everything a second time. */
function silenceBuiltInInline(settings: OmpSettings): void {
  try {
    const layers = [settings.getGlobalSettings(), settings.getProjectSettings()];
    const ours: Json = Object.assign({}, ...layers.map(({ snapcompact }) => snapcompact));
    if (ours.enabled === false) return;
    if (ours.systemPrompt) settings.override("snapcompact.systemPrompt", "none");
    if (ours.toolResults) settings.override("snapcompact.toolResults", false);
  } catch {
    // OMP also loads an extension while installing it, when it has no settings yet.
  }
}

export function ompAgent(api: OmpApi, modules: OmpModules): Agent {
  const { settings } = api.pi;
  const dir = api.pi.getAgentDir();
  const positive = (key: string): number | undefined => {
    const value = settings.get(`compaction.${key}`);
    return typeof value === "number" && value > 0 ? value : undefined;
  };
  silenceBuiltInInline(settings);

  return {
    dir,
    ownChain: () => settings.get("compaction.methodOrder") as string[],
    layers: (context) => ({
      global: { source: join(dir, "config.yml"), value: settings.getGlobalSettings().snapcompact },
      project: { source: join(context.cwd, ".omp"), value: settings.getProjectSettings().snapcompact },
    }),
    threshold(_context, window) {
      const percent = positive("thresholdPercent");
      const share = Math.floor(window * RESERVE_SHARE);
      const wanted = Math.max(share, positive("reserveTokens") ?? DEFAULT_RESERVE_TOKENS);
      const reserve = wanted < window - share ? wanted : share;
      const tokens = positive("thresholdTokens") ?? (percent ? Math.floor((window * percent) / 100) : window - reserve);
      return Math.min(tokens, window - 1);
    },
    blocksImages: () => settings.get("images.blockImages") === true,
    imageCap: ({ provider = "" }) => IMAGE_CAPS.find(([, ids]) => ids.includes(provider))?.[0] ?? OTHER_IMAGE_CAP,
    masks: () => Boolean(settings.get("secrets.enabled")),
    async mask(context: Context) {
      if (!this.masks()) return undefined;
      const masker = await (await modules.secrets()).buildSecretObfuscator(context.cwd, dir);
      return masker && ((text) => masker.obfuscate(text));
    },
    async complete(context, question) {
      const apiKey = await (context.modelRegistry as Registry).getApiKey(question.model);
      const request = { ...requestOf(question), systemPrompt: question.system && [question.system] };
      return (await modules.ai()).completeSimple(question.model, request, { apiKey, signal: question.signal });
    },
    // OMP sends `summary` bare, ahead of `blocks`, where a summary message has blocks.
    archiveMessage(message, [first, ...rest]) {
      const [summary, blocks] = first?.type === "text" ? [first.text, rest] : [message.summary, [first, ...rest]];
      return { ...message, summary, blocks, images: undefined };
    },
    submit: (_given, messages) => ({ messages }),
    repairPayload: restoreBreakpoints,
    onGivingUp(due) {
      api.on<{ willContinue?: boolean }>("agent_end", ({ willContinue }) => {
        // A `followUp` would wait for the user, as OMP has taken the failed reply out of the context.
        if (!willContinue && due()) api.sendMessage(RETRY_MESSAGE, { triggerTurn: true, deliverAs: "nextTurn" });
      });
    },
  };
}
