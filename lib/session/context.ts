/** From the entries of a branch to the messages that its model sees. */
import type { Model } from "../types.js";
import { type Entry, type SessionMessage, toModel } from "./entry.js";

export interface Context {
  messages: SessionMessage[];
  /** Messages of the branch that an earlier summary or a `/clear` has taken out of the context. */
  retired: number;
}

type Compaction = Extract<Entry, { kind: "compaction" }>;

function edited(message: SessionMessage, content: unknown): SessionMessage {
  return { ...message, content: typeof content === "string" ? [{ type: "text", text: content }] : content };
}

function firstKept(branch: readonly Entry[], compaction: Compaction, entries: readonly Entry[]): number {
  const { keeps } = compaction;
  const end = branch.indexOf(compaction);
  const kept =
    typeof keeps === "number"
      ? branch.indexOf(entries[keeps - 1] as Entry)
      : branch.findIndex(({ id }) => id !== undefined && id === keeps);
  return kept === -1 ? end : Math.min(kept, end);
}

/** Where the context starts on the branch, and the compaction that stands for what lies before. */
function findStart(branch: readonly Entry[], entries: readonly Entry[], fullHistory: boolean) {
  const firstMessage = branch.findIndex(({ kind }) => kind === "message");
  const boundary = branch.findLast((entry, position) => {
    if (entry.kind !== "compaction") return entry.kind === "clear" && !fullHistory;
    // With no messages before it, its text is all that is left of them, even if that is a stub.
    return firstMessage === -1 || position < firstMessage || (entry.summarises && !fullHistory);
  });
  if (boundary?.kind === "compaction")
    return { start: firstKept(branch, boundary, entries), summary: boundary.message };
  return { start: boundary ? branch.indexOf(boundary) : 0 };
}

/** `entries` is the whole file, in which version 1 counts its positions. */
export function contextOf(branch: readonly Entry[], entries: readonly Entry[], fullHistory: boolean): Context {
  const { start, summary } = findStart(branch, entries, fullHistory);
  const edits = new Map<unknown, unknown>();
  let notes = "";
  for (const entry of branch) {
    if (entry.kind === "edit" && entry.target !== undefined) edits.set(entry.target, entry.content);
    if (entry.kind === "notes") notes = entry.text;
    if (entry.kind === "clear") notes = "";
  }
  const messages: SessionMessage[] = [];
  if (notes) messages.push({ role: "custom", customType: "notes", content: notes });
  if (summary?.summary) messages.push(summary);
  let retired = 0;
  for (const [position, entry] of branch.entries()) {
    if (entry.kind !== "message") continue;
    const content = edits.get(entry.id);
    if (content === undefined && edits.has(entry.id)) continue;
    if (position < start) retired++;
    else messages.push(content === undefined ? entry.message : edited(entry.message, content));
  }
  return { messages, retired };
}

/** The model that the branch last chose or was last answered by. */
export function latestModel(branch: readonly Entry[]): Model | undefined {
  for (const entry of branch.toReversed()) {
    if (entry.kind === "model") return entry.model;
    if (entry.kind !== "message" || entry.message.role !== "assistant") continue;
    const model = toModel(entry.message.model, entry.message.provider, entry.message.api);
    if (model) return model;
  }
  return undefined;
}
