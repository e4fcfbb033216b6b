/** What a compaction leaves in the session file. The history itself is already there, and in the store. */
import type { Room } from "../chain/budget.js";
import { isRecord } from "../session/entry.js";
import type { Checkpoint, Replay } from "../types.js";
import { counted, grouped, kindOf } from "../viewer/wording.js";

export const SUMMARY_MARK = "[snapcompact]";

/** An entry's `details.snapcompact`. Replays take their budget from it, so that it is the same at each request. */
export interface ArchiveRecord extends Omit<Room, "threshold"> {
  method: "snapcompact" | "shake";
  /** Set where text was the choice, and not only what the route allowed at the time. */
  textOnly?: true;
  /** Missing where the archive was kept in memory. */
  checkpoint?: Checkpoint;
  /** The whole request, just after the compaction. */
  tokensAfter: number;
  /** Where the provider billed this many times the estimate for an archive on `route`. */
  surcharge?: { route: string; factor: number };
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

/** A record that is malformed, or of another version, counts as none: the archive is then rebuilt. */
export function recordOf(details: unknown): ArchiveRecord | undefined {
  const record = isRecord(details) ? details.snapcompact : undefined;
  if (!isRecord(record) || ![record.fixed, record.kept, record.tokensAfter].every(isCount)) return undefined;
  return record.method === "snapcompact" || record.method === "shake"
    ? (record as unknown as ArchiveRecord)
    : undefined;
}

export function countFrames({ blocks }: Pick<Replay, "blocks">): number {
  return blocks.filter((block) => kindOf(block) === "frame").length;
}

/** The first line of an entry's summary. */
export function headline(archive: Replay, tokensBefore: number, tokensAfter: number): string {
  const frames = countFrames(archive);
  const form = frames > 0 ? `in ${counted(frames, "frame")}` : "as text";
  const sizes = `${grouped(tokensBefore)} → ${grouped(tokensAfter)} tokens`;
  return `${SUMMARY_MARK} ${counted(archive.turns, "turn")} archived ${form}, ${sizes}.`;
}

/** A model reads this only when the extension is gone, as the extension sends the archive in its place. */
export function summaryWith(heading: string, digest: string): string {
  return `${heading} Without the snapcompact extension there is no recall tool, and only this digest:\n\n${digest}`;
}
