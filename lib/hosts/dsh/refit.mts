/**
 * Keeps the archive in the context valid between compactions. DSH stores frames in the log and has no hook that edits
 * a request, so the archive's message is replaced, by the protocol that DSH's own pruner uses.
 */
import {
  CONTEXT_WINDOW_EXCEEDED_CODE,
  type ContentBlock,
  createUserMessage,
  EMPTY_RESPONSE_CODE,
  type Message,
} from "@deepseek-ai/dsh-llm";
import type { Session } from "@deepseek-ai/dsh-session";
import { replay, resolveShape } from "../../api.js";
import { MIN_TOKENS } from "../../chain/budget.js";
import { faultOf } from "../../chain/fault.js";
import { reasonOf } from "../../chain/methods.js";
import type { Budget } from "../../types.js";
import { withArchive } from "./archive.mjs";
import { budgetBeside } from "./budget.mjs";
import { type ArchiveNode, asArchive, countImages, head, PLUGIN, type Receipt } from "./log.mjs";
import { toDsh } from "./messages.mjs";
import { routeName, type Setup } from "./route.mjs";

/** Failures that images can cause, and that a retry as it is would not cure. */
const REJECTIONS: readonly string[] = [
  "UNSUPPORTED_CONTENT",
  "INVALID_REQUEST",
  "HTTP_415",
  "HTTP_422",
  EMPTY_RESPONSE_CODE,
];

/** The archive in the context, unless a written summary stands for it. */
export function shownArchive(session: Session): ArchiveNode | undefined {
  const archive = asArchive(head(session));
  return archive && ["snapcompact", "shake"].includes(archive.receipt.method) ? archive : undefined;
}

export const imagesIn = ({ message }: ArchiveNode): number => countImages(message.content);

async function freeBudget(setup: Setup, incoming: readonly Message[] = []): Promise<Required<Budget>> {
  return (await budgetBeside(setup, [...setup.agent.session.deriveMessages().slice(1), ...incoming])).budget;
}

/** Puts other blocks between DSH's own opening and closing words. */
function commit(setup: Setup, archive: ArchiveNode, blocks: ContentBlock[], changes: Partial<Receipt>, reason: string) {
  const { ctx, agent, target, options, notes } = setup;
  const { seq, message } = archive;
  options.signal?.throwIfAborted();
  if (head(agent.session)?.seq !== seq) throw new Error("The session was compacted in the meantime.");
  const receipt: Receipt = {
    ...archive.receipt,
    ...changes,
    method: countImages(blocks) > 0 ? "snapcompact" : "shake",
    route: routeName(target),
    notes: [...notes, reason],
  };
  const content = [...message.content.slice(0, 1), ...blocks, receipt, ...message.content.slice(-1)];
  agent.session.append("compaction/prune", {
    shadowedRange: { start: seq, end: seq },
    shadowedSeqs: [seq],
    shadowedTokenCount: ctx.tokenMeter.estimateMessage(message),
  });
  agent.session.append("user/message", createUserMessage({ content, source: { kind: "plugin", plugin: PLUGIN } }), {
    surfaceOp: { op: "replace", start: seq, end: seq },
    sourceEventSeqs: [seq],
  });
  ctx.logger.info(`snapcompact: ${reason}`);
}

async function replace(setup: Setup, archive: ArchiveNode, budget: Budget, reason: string): Promise<void> {
  const { blocks, checkpoint, tokens } = await withArchive(setup, archive, async (checkpoint) => ({
    ...(await replay(checkpoint, { ...setup.options, budget })),
    checkpoint,
  }));
  commit(setup, archive, await toDsh(blocks, setup.ctx.attachments), { checkpoint, tokens }, reason);
}

export async function refitAsText(setup: Setup, archive: ArchiveNode, reason: string): Promise<void> {
  await replace(setup, archive, { ...(await freeBudget(setup)), frames: 0 }, reason);
}

/** The last resort, which needs no addon and no store. The next compaction restores what the frames held. */
function dropImages(setup: Setup, archive: ArchiveNode, cause: unknown): void {
  const gap: ContentBlock = {
    type: "text",
    text: "\n[An image of this archive cannot be shown. Its text is missing.]\n",
  };
  const blocks = archive.message.content.slice(1, -1).filter((block) => block.type !== PLUGIN);
  const marked = blocks.map((block) => (block.type === "image" ? gap : block));
  commit(setup, archive, marked, {}, `The frames were taken out, and no text could replace them: ${reasonOf(cause)}`);
}

/** Before a request: refits the archive if the model has changed, or if live images have crowded it. */
export async function refitForRequest(setup: Setup, archive: ArchiveNode, incoming: readonly Message[]): Promise<void> {
  const { agent, target, vision, window, options } = setup;
  const { model, shape, frameSize, route } = options;
  const images = imagesIn(archive);
  const switched = archive.receipt.route !== routeName(target) || (images > 0 && !vision);
  if (switched && (images > 0 || archive.receipt.tokens > window / 2)) {
    return replace(setup, archive, await freeBudget(setup, incoming), `The archive was refitted for ${target.model}.`);
  }
  if (images === 0) return;
  const all = countImages([...agent.session.deriveMessages(), ...incoming].flatMap(({ content }) => content));
  if (all > resolveShape(model, { shape, frameSize, route }).maxImages) {
    await replace(setup, archive, await freeBudget(setup, incoming), "The archive gave up frames to newer images.");
  }
}

/** After a failed request: true if the archive was changed so that a retry can succeed. Each step gives something up. */
export async function refitAfterFailure(
  setup: Setup,
  archive: ArchiveNode,
  { code, message }: { code: string; message: string },
): Promise<boolean> {
  const { tokens, notes } = archive.receipt;
  const images = imagesIn(archive);
  if (code === CONTEXT_WINDOW_EXCEEDED_CODE) {
    if (tokens < 2 * MIN_TOKENS) return false;
    const free = await freeBudget(setup);
    const budget = {
      ...free,
      tokens: Math.min(free.tokens, Math.floor(tokens / 2)),
      frames: Math.min(free.frames, images >> 1),
    };
    await replace(setup, archive, budget, "The archive was halved, as the request overflowed.");
    return (shownArchive(setup.agent.session)?.receipt.tokens ?? tokens) < tokens;
  }
  const lost = code.startsWith("ATTACHMENT_");
  if (images === 0 || !(lost || REJECTIONS.includes(code) || faultOf(message) === "images")) return false;
  const redrawn = "The frames were drawn again, as DSH could not read an image.";
  if (lost && !notes.includes(redrawn)) {
    try {
      await replace(setup, archive, await freeBudget(setup), redrawn);
      return true;
    } catch {
      // DSH refuses to write over a damaged attachment. Text needs none.
    }
  }
  await refitAsText(setup, archive, `The frames were turned into text, as the request failed with ${code}.`).catch(
    (error) => dropImages(setup, archive, error),
  );
  return true;
}
