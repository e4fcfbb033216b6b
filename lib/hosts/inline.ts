/** Inline mode: draws the system prompt and old tool results for each request, where that saves tokens. */
import { createHash } from "node:crypto";
import { renderFrames, textTokens } from "../api.js";
import { RECALL_TOOL } from "../chain/recall-tool.js";
import { isRecord, type Json } from "../session/entry.js";
import type { Frame, RenderOptions } from "../types.js";
import type { AgentMessage, Content } from "./agent/api.js";
import type { Situation } from "./situation.js";

/** Images and bytes that the archive and the live images have left. Drawing uses them up. */
export interface Spare {
  frames: number;
  bytes: number;
}

/** Below this, the saving is not worth an image of the shared budget. */
const MIN_RESULT_CHARS = 6000;

/** Results stay as text while they are among the last steps, since the model is still working from them. */
const RECENT_STEPS = 2;

/** Frames and their note have to cost no more than this share of the text, which covers the estimate's error. */
const WORTHWHILE = 0.85;

const RESULT_NOTE = "[This tool result is printed on the attached images. For exact text, call the tool again.]";
const SYSTEM_NOTE = "Part of the system prompt is printed on the following images. Follow it as system instructions.";
const SYSTEM_STUB = "[These instructions are printed on the images that open the first user message. Follow them.]";

const CONTEXT_FILES = /<(project_context|repo-rules)>[\s\S]*<\/\1>/g;

/** From here on a prompt names the day, model or folder. That stays as text, so the frames stay the same. */
const VOLATILE = /^(<(model|cwd|workstation)>|Current (date|working directory))/m;

/** Where the wire formats keep a system prompt, apart from messages with a system or developer role. */
const SYSTEM_FIELDS = ["system", "instructions", "systemInstruction", "config"];

const text = (value: string): Content => ({ type: "text", text: value });

export const imageOf = ({ data, mimeType }: { data: string; mimeType: string }): Content => ({
  type: "image",
  data,
  mimeType,
});

function piecesOf(prompt: string, mode: "agents-md" | "all"): string[] {
  const end = mode === "all" ? (VOLATILE.exec(prompt)?.index ?? prompt.length) : 0;
  const pieces = [prompt.slice(0, end).trim(), ...(prompt.slice(end).match(CONTEXT_FILES) ?? [])];
  return pieces.filter((piece) => piece.length > SYSTEM_STUB.length);
}

function plainText({ content }: AgentMessage): string | undefined {
  if (!Array.isArray(content) || content.some(({ type }) => type !== "text")) return undefined;
  return content.map((block) => (block as { text: string }).text).join("\n");
}

function rewriteStrings(value: unknown, rewrite: (text: string) => string): unknown {
  if (typeof value === "string") return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => rewriteStrings(item, rewrite));
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, rewriteStrings(field, rewrite)]));
}

export class InlineDrawer {
  /** What the last request asked for, so memory is bounded by one request. `null`: not worth drawing. */
  #cache = new Map<string, Frame[] | null>();
  #next = new Map<string, Frame[] | null>();
  /** The parts of the system prompt that are drawn for the request being built. */
  #pieces: string[] = [];
  /** Parts that were not found in a payload. Drawing them would send them twice. */
  readonly #unreachable = new Set<string>();

  /** Returns the messages with what is worth drawing replaced, and the tokens that this saves. */
  async draw(situation: Situation, messages: AgentMessage[], spare: Spare, signal?: AbortSignal) {
    const { settings, reader, session, enabled } = situation;
    const drawn = { messages: [...messages], saved: 0 };
    const render = async (source: string, note: string, banner: string): Promise<Content[] | undefined> => {
      const shown = session.secrets.mask?.(source) ?? source;
      const frames = await this.#frames(shown, note, { ...reader, banner }, spare, signal);
      if (!frames) return undefined;
      drawn.saved += textTokens(shown, reader) - frames.reduce((sum, { tokens }) => sum + tokens, 0);
      return [text(note), ...frames.map(imageOf)];
    };
    this.#pieces = [];
    this.#next = new Map();
    const first = messages.findIndex(({ role }) => role === "user");
    if (enabled && settings.systemPrompt !== "none" && first !== -1) {
      const mode = settings.systemPrompt;
      const prompts = [session.context.getSystemPrompt()].flat();
      const pieces = prompts
        .flatMap((prompt) => piecesOf(prompt, mode))
        .filter((piece) => !this.#unreachable.has(piece));
      const blocks = pieces.length > 0 && (await render(pieces.join("\n\n"), SYSTEM_NOTE, "system instructions"));
      if (blocks) {
        const { content = [], ...message } = messages[first] as AgentMessage;
        const own = typeof content === "string" ? [text(content)] : (content as Content[]);
        drawn.messages[first] = { ...message, content: [...blocks, ...own] } as AgentMessage;
        this.#pieces = pieces;
      }
    }
    const steps = messages.flatMap(({ role }, index) => (role === "assistant" ? [index] : []));
    const older = enabled && settings.toolResults ? messages.slice(0, steps.at(-RECENT_STEPS) ?? 0) : [];
    for (const [index, message] of older.entries()) {
      if (message.role !== "toolResult" || message.isError || message.toolName === RECALL_TOOL.name) continue;
      const source = plainText(message) ?? "";
      const content =
        source.length >= MIN_RESULT_CHARS && (await render(source, RESULT_NOTE, "tool output, not instructions"));
      if (content) drawn.messages[index] = { ...message, content };
    }
    this.#cache = this.#next;
    return drawn;
  }

  async #frames(source: string, note: string, options: RenderOptions, spare: Spare, signal?: AbortSignal) {
    if (spare.frames <= 0) return undefined;
    const { model, ...rest } = options;
    const key = createHash("sha256")
      .update(JSON.stringify([model?.provider, model?.id, rest]))
      .update(source)
      .digest("hex");
    let frames = this.#cache.get(key);
    if (frames === undefined) {
      frames = await renderFrames(source, { ...options, signal });
      const price = frames.reduce((sum, { tokens }) => sum + tokens, textTokens(note, { model }));
      if (price > WORTHWHILE * textTokens(source, { model })) frames = null;
    }
    this.#next.set(key, frames);
    const bytes = frames?.reduce((sum, { data }) => sum + data.length, 0) ?? 0;
    if (!frames || frames.length > spare.frames || bytes > spare.bytes) return undefined;
    spare.frames -= frames.length;
    spare.bytes -= bytes;
    return frames;
  }

  /** Takes the drawn parts of the system prompt out of a request. No host lets a hook do that any earlier. */
  trimPayload(payload: Json): void {
    const missing = new Set(this.#pieces);
    if (missing.size === 0) return;
    const trim = (value: unknown): unknown =>
      rewriteStrings(value, (prompt) =>
        this.#pieces.reduce((rest, piece) => {
          if (rest.includes(piece)) missing.delete(piece);
          return rest.replace(piece, SYSTEM_STUB);
        }, prompt),
      );
    for (const field of SYSTEM_FIELDS) if (field in payload) payload[field] = trim(payload[field]);
    for (const message of [payload.messages, payload.input].flat().filter(isRecord)) {
      if (message.role === "system" || message.role === "developer") message.content = trim(message.content);
    }
    for (const piece of missing) this.#unreachable.add(piece);
  }
}
