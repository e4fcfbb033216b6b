/** The compactions of a branch, and the messages between them. It is read anew at each hook, so forks need no event. */
import { contextOf } from "../session/context.js";
import { type Entry, isRecord, toEntry } from "../session/entry.js";
import type { AgentMessage, SessionEntry } from "./agent/api.js";
import { type ArchiveRecord, recordOf, SUMMARY_MARK } from "./record.js";

export interface Pass {
  id: string;
  /** `archive` is ours or OMP's own frames. `opaque` is state that only a provider can read. */
  kind: "archive" | "summary" | "opaque";
  position: number;
  /** The position of the first entry that stayed. */
  keeps: number;
  summary: string;
  tokensBefore: number;
  record?: ArchiveRecord;
}

export class Timeline {
  readonly #entries: readonly SessionEntry[];
  /** The compaction whose result the model is shown. */
  readonly latest?: Pass;
  /** The newest text summary. An archive starts with it. */
  readonly summary?: Pass;
  /** The newest archive since that summary. */
  readonly archive?: Pass;

  constructor(branch: readonly SessionEntry[]) {
    // What OMP's `/clear` took away must not come back.
    this.#entries = branch.slice(branch.findLastIndex(({ type }) => type === "reset_boundary") + 1);
    for (let position = this.length - 1; position >= 0 && !this.summary; position--) {
      const kind = this.#kindAt(position);
      if (kind === undefined || (this.latest && kind !== "summary" && this.archive)) continue;
      const pass = this.#passAt(position, kind);
      this.latest ??= pass;
      if (kind === "archive") this.archive = pass;
      if (kind === "summary") this.summary = pass;
    }
  }

  get length(): number {
    return this.#entries.length;
  }

  /** The archive, where it is what the model is shown. */
  get shown(): Pass | undefined {
    return this.latest === this.archive ? this.archive : undefined;
  }

  #meaning(position: number): Entry {
    return toEntry(this.#entries[position] as SessionEntry, position) as Entry;
  }

  #kindAt(position: number): Pass["kind"] | undefined {
    const { type, summary, preserveData } = this.#entries[position] as SessionEntry;
    const meaning = type === "compaction" ? this.#meaning(position) : undefined;
    if (meaning?.kind !== "compaction") return undefined;
    if (meaning.summarises) return "summary";
    const drawn = String(summary).startsWith(SUMMARY_MARK) || (isRecord(preserveData) && preserveData.snapcompact);
    return drawn ? "archive" : "opaque";
  }

  #passAt(position: number, kind: Pass["kind"]): Pass {
    const { id, summary, details, firstKeptEntryId, tokensBefore } = this.#entries[position] as SessionEntry;
    const keeps = Math.min(this.positionOf(firstKeptEntryId), position);
    const figures = { position, keeps, tokensBefore: Number(tokensBefore) || 0 };
    return { id, kind, ...figures, summary: String(summary), record: recordOf(details) };
  }

  /** The end of the branch, for an id that is not on it. */
  positionOf(id: unknown): number {
    const position = this.#entries.findLastIndex((entry) => entry.id === id);
    return position === -1 ? this.length : position;
  }

  idAt(position: number): string | undefined {
    return this.#entries[position]?.id;
  }

  /** The messages from one position up to another, as the model would see them now. */
  messages(from: number, to = this.length): AgentMessage[] {
    const entries: Entry[] = [];
    for (let position = from; position < this.length; position++) {
      if (position >= to && this.#entries[position]?.type !== "context_edit") continue;
      const entry = this.#meaning(position);
      if (entry.kind === "message" || entry.kind === "edit") entries.push(entry);
    }
    return contextOf(entries, entries, true).messages;
  }

  /** The positions after `from` at which a context can start: a tool's result has to stay with its call. */
  cuts(from: number): number[] {
    const cuts: number[] = [];
    for (let position = from + 1; position < this.length; position++) {
      const entry = this.#meaning(position);
      if (entry.kind === "message" && entry.message.role !== "toolResult") cuts.push(position);
    }
    return cuts;
  }

  /** The newest edit of anything before `end`, or -1. A checkpoint made before that edit is out of date. */
  lastEdit(end: number): number {
    return this.#entries.findLastIndex(
      ({ type, targetId }) => type === "context_edit" && this.positionOf(targetId) < end,
    );
  }

  /** The data of the newest entry that an extension saved under `customType`. */
  saved(customType: string): unknown {
    return this.#entries.findLast((entry) => entry.type === "custom" && entry.customType === customType)?.data;
  }
}
