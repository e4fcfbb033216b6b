/** What each line of a session means for the model's context. Everything else that it holds is dropped here. */
import type { Message, Model } from "../types.js";

export type Json = Record<string, unknown>;
export type SessionMessage = Message & Json;

type Meaning =
  | { kind: "message"; message: SessionMessage }
  /** `keeps` is the first entry that stayed: its id, or in version 1 its position, counting the header as 0. */
  | { kind: "compaction"; message: SessionMessage; keeps: unknown; summarises: boolean }
  /** Without `content`, the target is removed. */
  | { kind: "edit"; target: unknown; content: unknown }
  /** OMP's notebook, of which the model sees the newest revision. */
  | { kind: "notes"; text: string }
  | { kind: "model"; model: Model }
  | { kind: "name"; name: string }
  | { kind: "clear" | "other" | "damaged" };

export type Entry = Meaning & {
  line: number;
  id: unknown;
  /** `null` for a root. Version 1 has none: each entry follows the one before it. */
  parentId: unknown;
};

/**
 * OMP's messages that last for one request, and the note in which it quotes interrupted thinking. That thinking is
 * also in the assistant's message, where `includeThinking` governs it.
 */
const UNSEEN_CUSTOM_TYPES: unknown[] = ["prewalk-plan", "vibe-mode-context", "interrupted-thinking"];

export function isRecord(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function toModel(id: unknown, provider: unknown, api?: unknown): Model | undefined {
  return typeof id === "string" && id !== "" ? { id, provider: textOf(provider), api: textOf(api) } : undefined;
}

function messageMeaning({ details: _d, providerPayload: _p, ...message }: Json): Meaning {
  if (typeof message.role !== "string") return { kind: "damaged" };
  if (message.role === "hookMessage") message.role = "custom";
  const unseen =
    // Pi logs its system prompt as messages, and keeps it through every compaction.
    message.role === "system" ||
    // A `!!` command.
    message.excludeFromContext ||
    // An attempt that OMP made again.
    message.retryRecovery ||
    UNSEEN_CUSTOM_TYPES.includes(message.customType);
  return unseen ? { kind: "other" } : { kind: "message", message: message as SessionMessage };
}

/** False when the history went elsewhere (into frames, a provider's opaque state, or nowhere) and the text is a stub. */
function summarises({ summary, details, preserveData }: Json): boolean {
  if (typeof summary !== "string" || summary.trim() === "" || summary.startsWith("[snapcompact]")) return false;
  return ![details, preserveData].some(
    (data) =>
      isRecord(data) &&
      (data.snapcompact || data.openaiRemoteCompaction || data.kind === "experimental-context-rollover"),
  );
}

function chosenModel({ modelId, provider, model, role = "default" }: Json): Model | undefined {
  if (typeof model !== "string") return toModel(modelId, provider);
  // OMP writes `provider/id`, and has models for side jobs under other roles.
  const slash = model.indexOf("/");
  return role === "default" ? toModel(model.slice(slash + 1), model.slice(0, Math.max(0, slash))) : undefined;
}

function meaningOf(record: Json): Meaning {
  const { summary, customType, data } = record;
  switch (record.type) {
    case "message":
      return isRecord(record.message) ? messageMeaning(record.message) : { kind: "damaged" };
    case "custom_message":
      return messageMeaning({ role: "custom", customType, content: record.content, attribution: record.attribution });
    case "branch_summary":
      return textOf(summary) ? messageMeaning({ role: "branchSummary", summary }) : { kind: "other" };
    case "compaction":
      return {
        kind: "compaction",
        message: { role: "compactionSummary", summary: textOf(summary) ?? "" },
        keeps: record.firstKeptEntryId ?? record.firstKeptEntryIndex,
        summarises: summarises(record),
      };
    case "context_edit": {
      const content = isRecord(record.replacement) ? record.replacement.content : undefined;
      return { kind: "edit", target: record.targetId, content };
    }
    case "reset_boundary":
      return { kind: "clear" };
    case "custom":
      return customType === "experimental_context_notes" && isRecord(data) && typeof data.text === "string"
        ? { kind: "notes", text: data.text }
        : { kind: "other" };
    case "model_change": {
      const model = chosenModel(record);
      return model ? { kind: "model", model } : { kind: "other" };
    }
    case "session_info":
    case "title_change":
      return { kind: "name", name: textOf(record.name ?? record.title) ?? "" };
    default:
      // Hosts keep adding kinds of bookkeeping, but an unknown entry that holds a message is history going unread.
      return { kind: isRecord(record.message) ? "damaged" : "other" };
  }
}

/** A record with no `type` is no entry, and must not become the tip of the branch. */
export function toEntry(record: Json, line: number): Entry | undefined {
  if (typeof record.type !== "string") return undefined;
  return Object.assign(meaningOf(record), { line, id: record.id, parentId: record.parentId });
}
