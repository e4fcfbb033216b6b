/** Leaves a compaction to the host when nothing of ours can run, as without the addon. */
import type { AgentMessage, CompactEvent } from "./agent/api.js";
import type { Answer } from "./compaction.js";
import { masked } from "./masking.js";
import type { Session } from "./session.js";
import { Timeline } from "./timeline.js";

/** About a tenth of the window, in characters for each of its tokens. */
const CHARS_PER_WINDOW_TOKEN = 0.3;

/** The user's archived messages, from the newest back as far as they fit. The entry's digest has the first. */
function archivedRequests(timeline: Timeline, chars: number): AgentMessage[] {
  const { archive, summary } = timeline;
  const messages = archive?.record ? timeline.messages(summary?.keeps ?? 0, archive.keeps) : [];
  const requests: AgentMessage[] = [];
  let room = chars;
  for (const message of messages.filter(({ role }) => role === "user").reverse()) {
    const size = JSON.stringify(message).length;
    if (size > room) continue;
    room -= size;
    requests.push(message);
  }
  return requests.reverse();
}

/** OMP's own drawing would print the secrets that it masks everywhere else. */
export function declineSafely({ secrets, context }: Session, { preparation, branchEntries }: CompactEvent): Answer {
  const chars = (context.model?.contextWindow ?? 0) * CHARS_PER_WINDOW_TOKEN;
  preparation.messagesToSummarize = [
    ...archivedRequests(new Timeline(branchEntries), chars),
    ...preparation.messagesToSummarize,
  ];
  if (preparation.settings.strategy !== "snapcompact") return undefined;
  if (secrets.fault) return { cancel: true };
  const { messagesToSummarize, turnPrefixMessages, previousSummary, previousPreserveData } = preparation;
  const drawn = { messagesToSummarize, turnPrefixMessages, previousSummary, previousPreserveData };
  Object.assign(preparation, masked(drawn, secrets.mask));
  return undefined;
}
