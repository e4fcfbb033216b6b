/** Pi, from 0.84 on. */
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { reasonOf } from "../../chain/methods.js";
import { isRecord } from "../../session/entry.js";
import type { Layer } from "../../settings/layers.js";
import type { Report } from "../../settings/schema.js";
import { type Agent, RETRY_MESSAGE, requestOf } from "./agent.js";
import type { AgentModel, Context, ExtensionApi, Reply } from "./api.js";

interface PiSettings {
  snapcompact?: unknown;
  images?: { blockImages?: boolean };
  compaction?: { reserveTokens?: number; modelOverrides?: Record<string, { reserveTokens?: number }> };
}

export interface PiApi extends ExtensionApi {
  /** Missing in 0.84. */
  getSettings?(): PiSettings;
}

interface Registry {
  complete(model: AgentModel, request: object, options: object): Promise<Reply>;
}

const DEFAULT_RESERVE_TOKENS = 16_384;

function readSettings(file: string, report: Report): PiSettings {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)).trim() || "{}") ?? {};
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") report(`${file} is ignored: ${reasonOf(error)}`);
    return {};
  }
}

/** Retries in a way that print mode waits for, and that leaves no trace of the failed reply in the context. */
function retryBeforeSettling(api: PiApi, due: () => boolean): void {
  api.on<{ entries: object[] }>("agent_before_settle", ({ entries }, context) => {
    if (!due()) return undefined;
    const failed = context.sessionManager
      .getBranch()
      .findLast(({ message }) => isRecord(message) && message.role === "assistant");
    return { entries: [...entries, { type: "context_edit", targetId: failed?.id, replacement: null }], continue: true };
  });
}

export function piAgent(api: PiApi): Agent {
  const given = process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir());
  const dir = resolve(given || join(homedir(), ".pi", "agent"));

  /** The global file, then the project's. `getSettings` merges them, which would hide who set what. */
  const files = (context: Context): string[] =>
    [dir, ...(context.isProjectTrusted() ? [join(context.cwd, ".pi")] : [])].map((at) => join(at, "settings.json"));

  function setting<T>(context: Context, pick: (settings: PiSettings) => T | undefined): T | undefined {
    const sources = api.getSettings ? [api.getSettings()] : files(context).map((file) => readSettings(file, () => {}));
    return sources.map(pick).findLast((value) => value !== undefined);
  }

  return {
    dir,
    ownChain: () => undefined,
    layers(context, report) {
      const layers = files(context).map((source) => ({ source, value: readSettings(source, report).snapcompact }));
      const [global, project] = layers as [Layer, Layer?];
      if (layers.some(({ value }) => value !== undefined)) return { global, project };
      // A program that embeds Pi may keep its settings in memory.
      return { global: { source: "settings", value: api.getSettings?.().snapcompact } };
    },
    threshold(context, window) {
      const route = `${context.model?.provider}/${context.model?.id}`;
      const reserve = setting(
        context,
        ({ compaction }) => compaction?.modelOverrides?.[route]?.reserveTokens ?? compaction?.reserveTokens,
      );
      return window - (reserve ?? DEFAULT_RESERVE_TOKENS);
    },
    blocksImages: (context) => setting(context, ({ images }) => images?.blockImages) === true,
    imageCap: () => Number.POSITIVE_INFINITY,
    masks: () => false,
    mask: async () => undefined,
    complete: (context, question) =>
      (context.modelRegistry as Registry).complete(question.model, requestOf(question), { signal: question.signal }),
    archiveMessage: ({ timestamp }, content) => ({ role: "user", content, timestamp }),
    // Given a new list, Pi folds later system messages into the first, which breaks the provider's cached prefix.
    // The messages are Pi's copies for this request, so they are changed in place.
    submit(messages, changed) {
      for (const [index, message] of messages.entries()) {
        if (message === changed[index]) continue;
        for (const key of Object.keys(message)) delete message[key];
        Object.assign(message, changed[index]);
      }
      return undefined;
    },
    onGivingUp(due) {
      if (api.getSettings) return retryBeforeSettling(api, due);
      // 0.84 has only this later event.
      api.on("agent_settled", () => {
        if (due()) api.sendMessage(RETRY_MESSAGE, { triggerTurn: true, deliverAs: "followUp" });
      });
    },
  };
}
