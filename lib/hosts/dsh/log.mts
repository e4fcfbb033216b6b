/** What we keep in DSH's session log, and what we read back from it. The log is append-only, so it loses nothing. */
import { isCompactCheckpointSource } from "@deepseek-ai/dsh-compaction";
import type { ContentBlock, Message } from "@deepseek-ai/dsh-llm";
import { isReplacementSurfaceEvent, type Session } from "@deepseek-ai/dsh-session";
import type { Method } from "../../chain/methods.js";
import type { Checkpoint } from "../../types.js";

export const PLUGIN = "snapcompact";

/** A block of our own beside the summary. DSH stores it and sends it to no model. */
export interface Receipt {
  type: typeof PLUGIN;
  method: Method;
  /** Missing only when the store could not be written. */
  checkpoint?: Checkpoint;
  /** The route that the blocks were fitted to. */
  route: string;
  tokens: number;
  sourceTokens: number;
  /** What the user should know: methods that failed, a rebuilt archive, a refit. */
  notes: string[];
}

declare module "@deepseek-ai/dsh-llm" {
  interface ContentBlockMap {
    snapcompact: Receipt;
  }
}

/** A message and its place in the log. */
export interface Node {
  seq: number;
  message: Message;
}

/** A node that stands in for archived turns. */
export interface ArchiveNode extends Node {
  receipt: Receipt & { checkpoint: Checkpoint };
}

function nodeAt(session: Session, seq: number): Node[] {
  const event = session.events[seq];
  const message = event && session.deriveEventMessage(event);
  return message ? [{ seq, message }] : [];
}

/** The messages that the model sees now. */
export function surface(session: Session): Node[] {
  return session.surface.nodes.flatMap((seq) => nodeAt(session, seq));
}

export function receiptOf({ message: { source, content } }: Node): Receipt | undefined {
  const ours = source.kind === "plugin" && source.plugin === PLUGIN;
  return ours || isCompactCheckpointSource(source) ? content.find((block) => block.type === PLUGIN) : undefined;
}

export function asArchive(node: Node | undefined): ArchiveNode | undefined {
  const receipt = node && receiptOf(node);
  return receipt?.checkpoint && ({ ...node, receipt } as ArchiveNode);
}

/** The first message, where an archive stands once there is one. */
export function head(session: Session): Node | undefined {
  const [seq] = session.surface.nodes;
  return seq === undefined ? undefined : nodeAt(session, seq)[0];
}

/** The archive of the newest compaction that ended well. A fork's log starts with its parent's, so it inherits them. */
export function completedArchive(session: Session): ArchiveNode | undefined {
  const { events } = session;
  for (let seq = events.length - 1; seq > 0; seq--) {
    const event = events[seq];
    if (event?.type !== "compaction/end" || event.data.error !== undefined) continue;
    // DSH appends the replacement and the end marker together.
    const archive = asArchive(nodeAt(session, seq - 1)[0]);
    if (archive) return archive;
  }
  return undefined;
}

/**
 * The messages behind some nodes as they were first logged: before DSH pruned a tool result, and before any compaction.
 * A summary with no archive is kept after the turns that it replaced, since the model has been working from it.
 */
export function originals(session: Session, nodes: readonly Node[]): Message[] {
  const messages: Message[] = [];
  // Walks from the newest, with a stack: each compaction nests the last, so recursion could run out of depth.
  const pending = [...nodes];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const event = session.events[node.seq];
    const replaces = event && isReplacementSurfaceEvent(event);
    if (!replaces || (isCompactCheckpointSource(node.message.source) && !asArchive(node))) messages.push(node.message);
    if (!replaces) continue;
    for (const seq of event.sourceEventSeqs ?? []) pending.push(...nodeAt(session, seq));
  }
  return messages.reverse();
}

export function countImages(blocks: readonly ContentBlock[]): number {
  return blocks.reduce(
    (count, block) => count + (block.type === "tool-result" ? countImages(block.content) : +(block.type === "image")),
    0,
  );
}
