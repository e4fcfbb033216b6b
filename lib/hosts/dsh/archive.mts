/** Opens a session's archive, and rebuilds it from the session's log when the store has lost it. */
import { MIN_TOKENS } from "../../chain/budget.js";
import { boundedHistory } from "../../chain/methods.js";
import { SnapcompactError } from "../../errors.js";
import type { Checkpoint } from "../../types.js";
import { type ArchiveNode, originals, type Receipt } from "./log.mjs";
import { toCore } from "./messages.mjs";
import type { Setup } from "./route.mjs";

const LOST: readonly string[] = ["BAD_SIGNATURE", "ARCHIVE_DAMAGED", "UNSUPPORTED_VERSION"];

/** The log cannot be edited, so a rebuilt checkpoint is kept here until the next compaction records it. */
const rebuilt = new WeakMap<Receipt, Checkpoint>();

export async function withArchive<T>(
  { ctx, agent, options, notes }: Setup,
  node: ArchiveNode,
  use: (checkpoint: Checkpoint) => Promise<T>,
): Promise<T> {
  try {
    return await use(rebuilt.get(node.receipt) ?? node.receipt.checkpoint);
  } catch (error) {
    if (!(error instanceof SnapcompactError && LOST.includes(error.code))) throw error;
    const messages = await toCore(originals(agent.session, [node]), ctx.attachments, options.signal);
    const { checkpoint } = await boundedHistory(messages, options, MIN_TOKENS);
    rebuilt.set(node.receipt, checkpoint);
    notes.push(`The archive was rebuilt from the session's log (${error.code}).`);
    return use(checkpoint);
  }
}
