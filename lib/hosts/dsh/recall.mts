/** `snapcompact_recall`. Its arguments name no archive: only the calling session's own log does. */
import type { Agent } from "@deepseek-ai/dsh-agent";
import type { ToolDefinition } from "@deepseek-ai/dsh-tools";
import { RECALL_TOOL, runRecall } from "../../chain/recall-tool.js";
import { withArchive } from "./archive.mjs";
import { completedArchive } from "./log.mjs";
import type { Setup } from "./route.mjs";

/** Here one archive holds all the turns, whichever methods ran, so there is no `earlier` one to choose. */
const { earlier: _, ...properties } = RECALL_TOOL.parameters.properties;

export function recallTool(setUp: (agent: Agent, signal: AbortSignal) => Promise<Setup>): ToolDefinition {
  return {
    name: RECALL_TOOL.name,
    description: RECALL_TOOL.description,
    parameters: { ...RECALL_TOOL.parameters, properties },
    output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text: String(text) }] },
    isConcurrencySafe: () => true,
    async execute(args, { agent, signal }) {
      const archive = agent && completedArchive(agent.session);
      if (!archive) return runRecall(args, {});
      const setup = await setUp(agent, signal);
      const store = { dir: setup.options.dir, signal };
      return withArchive(setup, archive, (checkpoint) => runRecall(args, { current: { checkpoint, store } }));
    },
  };
}
