/** OMP's own replay of frames, which counts them, caches them and outlasts this extension. */
import { textOf } from "../chain/methods.js";
import type { Json } from "../session/entry.js";
import type { Frame, Replay } from "../types.js";
import { kindOf } from "../viewer/wording.js";
import type { AgentMessage, Content } from "./agent/api.js";

/** What OMP counts for a frame of any size. An archive that it finds too large, it draws again in its own way. */
const OMP_FRAME_TOKENS = 5024;

/** That count may pass the real price by this much. The budget leaves as much again free. */
const OVERCOUNT = 1.1;

/** OMP keeps frames in its blob store, but their text in the session entry. */
const MAX_ENTRY_CHARS = 24_000;

/** OMP leaves out frames past this many bytes of base64. */
const OMP_FRAME_BYTES = 3_000_000;

/** OMP rewrites data URLs and its own markers in the text around the frames. */
const REWRITTEN = /;base64,|[\u2588\p{Cc}](?<![\t\n\r])/iu;

interface Parts {
  head: string;
  frames: Frame[];
  tail: string;
}

/** OMP's form has text, then frames, then text, and no other order. */
function split({ blocks }: Replay): Parts | undefined {
  const kinds = blocks.map(kindOf);
  const [first, end] = [kinds.indexOf("frame"), kinds.lastIndexOf("frame") + 1];
  if (first < 1 || kinds.includes("picture") || kinds.slice(first, end).includes("text")) return undefined;
  const text = (part: Replay["blocks"]): string => textOf({ blocks: part });
  return {
    head: text(blocks.slice(0, first)),
    frames: blocks.slice(first, end) as Frame[],
    tail: text(blocks.slice(end)),
  };
}

const total = (frames: Frame[], pick: (frame: Frame) => number): number =>
  frames.reduce((sum, frame) => sum + pick(frame), 0);

/** The `preserveData` for an archive, where OMP would replay it unchanged and within `budget` tokens. */
export function nativeArchive(archive: Replay, budget: number): Json | undefined {
  const parts = split(archive);
  if (!parts) return undefined;
  const { head, frames, tail } = parts;
  const counted = archive.tokens + total(frames, ({ tokens }) => OMP_FRAME_TOKENS - tokens);
  if (counted > budget * OVERCOUNT || total(frames, ({ data }) => data.length) >= OMP_FRAME_BYTES) return undefined;
  if (head.length + tail.length > MAX_ENTRY_CHARS || REWRITTEN.test(head + tail)) return undefined;
  // Frames that name no font are taken for an old kind, of which OMP refuses many.
  const described = frames.map(({ data, mimeType, chars }) => ({
    data,
    mimeType,
    chars,
    cols: 0,
    rows: 0,
    font: archive.shape,
  }));
  const totalChars = head.length + tail.length + total(frames, ({ chars }) => chars);
  return { snapcompact: { frames: described, textHead: head, textTail: tail, totalChars, truncatedChars: 0 } };
}

/** True when OMP has already put this very archive into its summary message. */
export function isReplayedNatively(message: AgentMessage, archive: Replay): boolean {
  const blocks = (message.blocks ?? []) as Content[];
  const parts = blocks.length > 0 ? split(archive) : undefined;
  if (!parts || blocks.length !== parts.frames.length + 2) return false;
  return blocks.every((block, index) => {
    if (block.type === "image") return block.data === parts.frames[index - 1]?.data;
    return index === 0 ? block.text.startsWith(parts.head) : block.text.endsWith(parts.tail);
  });
}
