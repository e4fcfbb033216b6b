/** The `context` hook: puts the archive, and whatever inline mode draws, into a request. */
import type { Budget, Measure, Replay } from "../types.js";
import { counted } from "../viewer/wording.js";
import type { AgentMessage, Content } from "./agent/api.js";
import { imageOf } from "./inline.js";
import { isReplayedNatively } from "./native.js";
import { countFrames } from "./record.js";
import { fitArchive } from "./replaying.js";
import type { Situation } from "./situation.js";

export function footer({ enabled, route }: Situation, archive?: Replay): string {
  if (!archive) return enabled ? (route.vision ? route.name : "text only") : "off";
  const frames = countFrames(archive);
  const size = `${frames > 0 ? counted(frames, "frame") : "text"}, ${Math.ceil(archive.tokens / 1000)}k tokens`;
  return enabled ? size : `off (${size})`;
}

/** Returns the messages, some of them replaced. */
export async function prepareRequest(situation: Situation, given: AgentMessage[]): Promise<AgentMessage[]> {
  const { session, timeline, settings, enabled, window } = situation;
  const at = given.findIndex(({ role }) => role === "compactionSummary");
  const [pass, summary] = [timeline.shown, given[at]];
  const messages = [...given];
  let archive: Replay | undefined;
  let live: Measure;
  let budget: Required<Budget>;
  if (pass && summary) {
    const rest = given.filter((message) => message !== summary && message.role !== "system");
    ({ live, budget, archive } = await fitArchive(situation, pass, { rest }));
    const blocks = archive.blocks.map((block): Content => (block.type === "text" ? block : imageOf(block)));
    if (!isReplayedNatively(summary, archive)) messages[at] = session.agent.archiveMessage(summary, blocks);
  } else if (enabled && (settings.toolResults || settings.systemPrompt !== "none")) {
    live = await situation.measure(given);
    budget = situation.budget(0, live);
  } else {
    session.setFooter(footer(situation));
    return given;
  }
  const images = archive?.blocks.filter((block) => block.type === "image") ?? [];
  // Under `shake` the archive takes no image, but inline mode still may.
  const { frames, bytes } = situation.budget(budget.tokens, live);
  const spare = { frames: frames - images.length, bytes: images.reduce((left, { data }) => left - data.length, bytes) };
  const inline = await session.inline.draw(situation, messages, spare, session.context.signal);
  const tokens = archive?.tokens ?? 0;
  const total = situation.fixed + live.tokens + tokens - inline.saved;
  session.backoff.sending({ archive: tokens, images: frames - spare.frames, total, window });
  session.setFooter(footer(situation, archive));
  return inline.messages;
}
