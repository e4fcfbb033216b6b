/**
 * A DSH plugin that lets a test act as a user interface does. The headless CLI runs one task in a new session, so it
 * cannot resume, cancel, switch models or run a slash command.
 */
import { randomUUID } from "node:crypto";
import { installModelSelection } from "@deepseek-ai/dsh-agent";
import { createUserMessage } from "@deepseek-ai/dsh-llm";

export const inject = ["agents", "agentDefaultModel", "attachments", "commands", "sessions", "settings"];

export function apply(ctx) {
  let agent;
  let selection;
  let command;

  async function enter(method, options, { preset, model }) {
    const current = { ...ctx.agentDefaultModel.currentSelection(), ...(model && { model }) };
    selection = { current };
    const setup = async (agentCtx) => {
      installModelSelection(agentCtx, selection);
      if (preset) await ctx.get("agentPresets").mount(agentCtx, preset);
    };
    ({ agent } = await ctx.agents[method]({ ...options, agentOptions: current, setup }));
    return agent.id;
  }

  const create = (choices, seed, meta) =>
    enter("create", { sessionId: `session-${randomUUID()}`, seed, meta: { cwd: process.cwd(), ...meta } }, choices);

  const actions = {
    start: (choices = {}) => create(choices),
    resume: (resumeSessionId, choices = {}) => enter("resume", { resumeSessionId }, choices),
    fork(length = agent.session.seq) {
      return create({}, agent.session.events.slice(0, length), { parentSession: agent.id, seedLength: length });
    },
    select(model) {
      selection.current = { ...selection.current, model };
    },
    /** Resolves to why the turn ended. DSH logs no end for a turn that is cancelled during a fetch. */
    async prompt(text, pngs = []) {
      const refs = await ctx.attachments.saveImages(pngs.map((data) => ({ data, mediaType: "image/png" })));
      const content = [{ type: "text", text }, ...refs.map((attachment) => ({ type: "image", attachment }))];
      agent.followup(createUserMessage({ content, source: { kind: "user" } }));
      await agent.whenIdle();
      await ctx.sessions.flush(agent.session);
      return agent.session.events.findLast(({ type }) => type.startsWith("turn/")).data.reason;
    },
    async command(line) {
      command = new AbortController();
      return (await ctx.commands.execute(agent, line, [], command.signal))?.result;
    },
    cancel() {
      command?.abort();
      agent.cancel({ kind: "user" });
    },
    events: () => agent.session.events,
    /** A call of the web profile's API, as its browser client makes it. */
    async api(domain, method, payload) {
      return (await ctx.get("apiProxy")[domain][method]({ rpcId: randomUUID(), payload })).result;
    },
    settings: () => ctx.settings.describe().find(({ ns }) => ns === "snapcompact"),
    configure: (section) => ctx.settings.replace("snapcompact", section),
  };

  process.on("message", async ({ id, action, args }) => {
    try {
      process.send({ id, value: await actions[action](...args) });
    } catch (error) {
      process.send({ id, error: error.message });
    }
  });
  ctx
    .get("loader")
    .await()
    .then(
      () => process.send({ id: "ready" }),
      () => {},
    );
}
