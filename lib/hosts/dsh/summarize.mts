/** Runs the method chain on the region that DSH chose, and puts the result in the form that DSH commits. */
import type { BasicCompactionEngine } from "@deepseek-ai/dsh-compaction-basic";
import { type ContentBlock, createUserMessage, type Message } from "@deepseek-ai/dsh-llm";
import { measure, replay, textTokens } from "../../api.js";
import { MIN_TOKENS } from "../../chain/budget.js";
import type { Prompt } from "../../chain/handoff.js";
import { describeFailures, type History, type Result, reasonOf, runChain } from "../../chain/methods.js";
import { RECALL_TOOL } from "../../chain/recall-tool.js";
import type { Checkpoint } from "../../types.js";
import { withArchive } from "./archive.mjs";
import { ask } from "./ask.mjs";
import { budgetBeside } from "./budget.mjs";
import { asArchive, originals, PLUGIN, type Receipt, surface } from "./log.mjs";
import { plainText, toCore, toDsh } from "./messages.mjs";
import { routeName, type Setup } from "./route.mjs";

export type Summary = Awaited<ReturnType<BasicCompactionEngine["summarize"]>>;

/** DSH's own summariser. Without `messages` it reads the region as it is. */
export type Soft = (messages?: Message[]) => Promise<Summary>;

/** What DSH wraps a summary in costs about 100 by its meter. */
const WRAPPER_TOKENS = 128;

/** An archive may grow by this share of the turns that it takes in, so that even a roomy window gains. */
const GROWTH = 0.75;

const RECALL_HINT: ContentBlock = {
  type: "text",
  text: `\n\nThe turns behind this summary are archived word for word. ${RECALL_TOOL.name} searches and reads them.\n`,
};

const asMessage = (content: ContentBlock[]): Message =>
  createUserMessage({ content, source: { kind: "plugin", plugin: PLUGIN } });

/** Splits the region into the archive to extend and the turns to add, and finds what they leave room for. */
async function prepare(setup: Setup, region: readonly Message[], overflow: boolean) {
  const { ctx, agent, options } = setup;
  const { model, signal } = options;
  const ids = new Set(region.map(({ id }) => id));
  const nodes = surface(agent.session);
  const retired = nodes.filter(({ message }) => ids.has(message.id));
  const kept = nodes.map(({ message }) => message).filter(({ id }) => !ids.has(id));
  const archive = asArchive(retired[0]);
  const fresh = retired.slice(archive ? 1 : 0);

  // A loss has to come to light here: inside the chain it would only fail each method in turn.
  const verify = (checkpoint: Checkpoint) =>
    replay(checkpoint, { ...options, budget: { tokens: MIN_TOKENS, frames: 0 } }).then(() => checkpoint);
  const previous = archive && (await withArchive(setup, archive, verify));
  const messages = await toCore(originals(agent.session, fresh), ctx.attachments, signal);

  const shown = fresh.map(({ message }) => message);
  const freshTokens = (await measure(await toCore(shown, ctx.attachments, signal), { model, signal })).tokens;
  const archivedTokens = archive?.receipt.tokens ?? 0;
  const sourceTokens = archivedTokens + freshTokens;
  // After an overflow our estimates are known to be too low.
  const ceiling = overflow ? sourceTokens / 2 : archivedTokens + freshTokens * GROWTH;
  const { budget } = await budgetBeside(setup, kept);
  budget.tokens = Math.max(MIN_TOKENS, Math.min(budget.tokens, Math.floor(ceiling)));
  return { messages, previous, budget, sourceTokens };
}

export async function summarize(
  setup: Setup,
  region: readonly Message[],
  soft: Soft,
  overflow: boolean,
): Promise<Summary> {
  const { ctx, agent, settings, target, options, notes } = setup;
  const { model, signal } = options;
  const metered = (messages: readonly Message[]) =>
    messages.reduce((sum, message) => sum + ctx.tokenMeter.estimateMessage(message), 0);
  const seal = (summary: Summary, receipt: Omit<Receipt, "type" | "route" | "notes">): Summary => ({
    ...summary,
    summary: [...summary.summary, { type: PLUGIN, route: routeName(target), notes, ...receipt }],
  });

  /** With no addon or no store, a summary alone keeps the session going. The log lets a later pass archive it all. */
  async function unarchived(error: unknown): Promise<Summary> {
    signal?.throwIfAborted();
    if (!settings.methodOrder.includes("soft")) throw error;
    notes.push(`Nothing was archived: ${reasonOf(error)}`);
    const summary = await soft();
    return seal(summary, {
      method: "soft",
      tokens: metered([asMessage(summary.summary)]),
      sourceTokens: metered(region),
    });
  }

  let job: Awaited<ReturnType<typeof prepare>>;
  try {
    job = await prepare(setup, region, overflow);
  } catch (error) {
    return unarchived(error);
  }
  const { messages, previous, budget, sourceTokens } = job;

  let call: Partial<Summary> = {};
  async function handoff({ system, text }: Prompt): Promise<string> {
    const request = { ...target, system, signal, sessionId: agent.session.id, purpose: "compaction" } as const;
    const { blocks, usage } = await ask(ctx, [{ type: "text", text }], request);
    call = { rawOutput: blocks, llmStreamCall: true, usage };
    return plainText(blocks);
  }

  function sealText(summary: Summary, method: "handoff" | "soft", { checkpoint }: History): Summary {
    const hinted = { ...summary, summary: [...summary.summary, RECALL_HINT] };
    const tokens = textTokens(plainText(hinted.summary), { model });
    return seal(hinted, { method, checkpoint, tokens, sourceTokens });
  }

  async function summarizeHistory(history: () => Promise<History>) {
    let retired: History;
    try {
      retired = await history();
    } catch (error) {
      return { value: await unarchived(error) };
    }
    const summary = await soft([asMessage([{ type: "text", text: retired.text }])]);
    // As the last method it has only to shrink the region, or the session could not go on.
    const tokens =
      settings.methodOrder.at(-1) === "soft" ? undefined : textTokens(plainText(summary.summary), { model });
    return { value: sealText(summary, "soft", retired), tokens };
  }

  async function convert(result: Result<Summary>): Promise<Summary> {
    if (result.method === "soft") return result.value;
    if (result.method === "handoff") {
      const summary = { ...call, ...target, summary: [{ type: "text", text: result.text }] } as Summary;
      return sealText(summary, "handoff", result.history);
    }
    const { blocks, checkpoint, tokens } = result.compaction;
    if (tokens >= sourceTokens)
      throw new Error(`its ${tokens} tokens are no fewer than the ${sourceTokens} it replaces`);
    const summary = { provider: PLUGIN, model: result.method, summary: await toDsh(blocks, ctx.attachments) };
    return seal(summary, { method: result.method, checkpoint, tokens, sourceTokens });
  }

  let accepted: Summary | undefined;
  const { failures } = await runChain({
    order: settings.methodOrder,
    messages,
    // The core would judge the gain against the turns as first logged. DSH may have pruned or summarised them since.
    options: { ...options, previous, budget, force: true },
    historyTokens: Math.floor(setup.window / (overflow ? 4 : 2)),
    renderMs: settings.renderTimeoutMs || undefined,
    ask: handoff,
    soft: summarizeHistory,
    async accept(result) {
      accepted = await convert(result);
      const [after, before] = [metered([asMessage(accepted.summary)]) + WRAPPER_TOKENS, metered(region)];
      if (after >= before) throw new Error(`DSH's meter finds no gain (${after} tokens for ${before})`);
    },
  });
  // The receipt holds this same list.
  if (failures.length > 0) notes.push(describeFailures(failures));
  return accepted as Summary;
}
