/** Connects the hooks, the tool and the command to Pi or OMP. No failure of ours may stop the host. */
import { reasonOf } from "../chain/methods.js";
import { RECALL_TOOL, runRecall } from "../chain/recall-tool.js";
import { suggestCalibration } from "../evaluation/saved.js";
import { isRecord } from "../session/entry.js";
import type { AgentMessage, CompactEvent, Context, ExtensionApi, Reply } from "./agent/api.js";
import { type OmpApi, type OmpModules, ompAgent } from "./agent/omp.js";
import { piAgent } from "./agent/pi.js";
import { completions, runCommand } from "./commands/index.js";
import { type Answer, beforeCompact } from "./compaction.js";
import { declineSafely } from "./declining.js";
import { masked } from "./masking.js";
import { budgetFor, fitArchive } from "./replaying.js";
import { footer, prepareRequest } from "./request.js";
import { NAME, Session } from "./session.js";
import { Situation } from "./situation.js";
import { sweepStores } from "./store.js";

async function showFooter(session: Session): Promise<void> {
  const situation = new Situation(session);
  const { shown } = situation.timeline;
  session.setFooter(footer(situation, shown && (await fitArchive(situation, shown)).archive));
}

async function afterCompaction(session: Session): Promise<void> {
  const { timeline, enabled, settings, noFrames, calibrationFile, model } = new Situation(session);
  await session.archives.tidy();
  await showFooter(session);
  const couldGain = enabled && timeline.shown?.record && !noFrames && settings.reader.shape === "auto";
  // The mention is noted on disk, where `--no-session` writes nothing.
  if (couldGain && session.context.sessionManager.getSessionFile() && suggestCalibration(calibrationFile, model)) {
    session.tell(`\`/snapcompact calibrate\` finds the densest type that ${model.id} reads, in at most 8 requests.`);
  }
}

async function answerCompaction(session: Session, event: CompactEvent): Promise<Answer> {
  try {
    return await beforeCompact(new Situation(session, event.signal, event.branchEntries), event);
  } catch (error) {
    if (event.signal.aborted) return { cancel: true };
    session.warnOnce(reasonOf(error));
    return declineSafely(session, event);
  }
}

async function recallFor(session: Session, args: unknown, signal?: AbortSignal): Promise<string> {
  const situation = new Situation(session, signal);
  const { timeline } = situation;
  const budget = timeline.shown ? (await budgetFor(situation, timeline.shown)).budget : {};
  // The host has put the secrets back into the arguments, and the archive holds them masked.
  return runRecall(
    masked(args, session.secrets.mask),
    await session.archives.readable(timeline, situation.options(budget)),
  );
}

export function register(api: ExtensionApi, modules: OmpModules): void {
  // Pi can run on Bun too, so the runtime does not tell the hosts apart.
  const agent = "zod" in api ? ompAgent(api as unknown as OmpApi, modules) : piAgent(api);
  let open: { key: string; session: Promise<Session> } | undefined;
  let current: Session | undefined;

  /** OMP switches sessions and masking without reloading, and neither host always sends `session_start`. */
  async function sessionOf(context: Context): Promise<Session> {
    const key = [context.sessionManager.getSessionId(), context.sessionManager.getSessionFile(), agent.masks()].join();
    if (open?.key !== key) {
      const closing = current?.close();
      open = { key, session: Promise.resolve(closing).then(() => Session.open(api, agent, context)) };
    }
    current = await open.session;
    current.context = context;
    return current;
  }

  function on<Event>(name: string, handle: (session: Session, event: Event) => unknown): void {
    api.on<Event>(name, async (event, context) => {
      const session = await sessionOf(context);
      try {
        return await handle(session, event);
      } catch (error) {
        if (!context.signal?.aborted) session.warnOnce(reasonOf(error));
        return undefined;
      }
    });
  }

  function beforeRedraw<Event>(name: string, handle: (session: Session, event: Event) => unknown): void {
    on<Event>(name, (session, event) => {
      session.holdNotices();
      return handle(session, event);
    });
  }

  beforeRedraw("session_start", (session) => Promise.all([sweepStores(agent.dir), showFooter(session)]));
  for (const name of ["session_switch", "session_branch", "session_tree"]) beforeRedraw(name, showFooter);
  beforeRedraw("session_before_compact", answerCompaction);
  beforeRedraw("session_compact", afterCompaction);
  on("model_select", showFooter);
  on("session_shutdown", (session) => Promise.all([sweepStores(agent.dir), session.close()]));

  on<{ messages: AgentMessage[] }>("context", async (session, { messages }) => {
    session.releaseNotices();
    session.backoff.sending(undefined);
    session.rewritten = false;
    const changed = await prepareRequest(new Situation(session, session.context.signal), messages);
    session.rewritten = changed.some((message, index) => message !== messages[index]);
    return session.rewritten ? agent.submit(messages, changed) : undefined;
  });

  on<{ payload: unknown }>("before_provider_request", (session, { payload }) => {
    if (!session.rewritten || !isRecord(payload)) return undefined;
    session.inline.trimPayload(payload);
    agent.repairPayload?.(payload);
    return payload;
  });

  on<{ message: AgentMessage }>("message_end", (session, { message }) => {
    const change = message.role === "assistant" && session.backoff.observe(message as Reply);
    if (change) session.warnOnce(change);
  });
  agent.onGivingUp(() => current?.backoff.takeRetry() ?? false);

  api.registerTool({
    ...RECALL_TOOL,
    // OMP leaves any other tool of an extension out of the request.
    loadMode: "essential",
    approval: "read",
    async execute(_id: string, args: unknown, signal: AbortSignal | undefined, _update: unknown, context: Context) {
      return {
        content: [{ type: "text", text: await recallFor(await sessionOf(context), args, signal) }],
        details: {},
      };
    },
  });

  api.registerCommand(NAME, {
    description: "Show or change how history is compacted: on, off, view, calibrate, benchmark",
    getArgumentCompletions: completions,
    async handler(args: string, context: Context) {
      const session = await sessionOf(context);
      session.releaseNotices();
      try {
        session.tell(await runCommand(new Situation(session), args));
      } catch (error) {
        session.tell(reasonOf(error), "error");
      }
      await showFooter(session).catch(() => session.setFooter("not working"));
    },
  });
}
