/** `/snapcompact`: what the extension would do now, and why. */
import { textTokens } from "../../api.js";
import { archiveTokens, type Room } from "../../chain/budget.js";
import { obstacle } from "../../chain/methods.js";
import type { Budget, Replay } from "../../types.js";
import { counted, grouped, OMISSION_NAMES } from "../../viewer/wording.js";
import { abilitiesOf, methodOrder } from "../compaction.js";
import { countFrames } from "../record.js";
import { fitArchive } from "../replaying.js";
import type { Situation } from "../situation.js";

/** What both hosts keep by default. Until a compaction, the real figure is not known. */
const USUAL_KEPT_TOKENS = 20_000;

const LABEL_COLUMNS = 9;

function shapeLines({ route, settings, calibration, reader }: Situation): string[] {
  if (!route.vision) return ["none: the model takes no images"];
  let why = `the default for the reader "${route.rule}" (tables of ${route.asOf})`;
  if (settings.reader.shape !== "auto") why = "from your settings";
  else if (calibration && reader !== settings.reader) {
    const { date, exact, asked } = calibration;
    why = `calibrated on ${date}, ${exact} of ${asked} exact (undo: /snapcompact calibrate reset)`;
  }
  const price = `${grouped(route.frameTokens)} tokens${route.estimate ? " (an estimate)" : ""}`;
  return [`${route.name}, ${why}`, `a full frame is ${route.width} x ${route.height} px and costs ${price}`];
}

function budgetLines(situation: Situation, room: Room, budget: Required<Budget>): string[] {
  const { threshold, fixed, kept } = room;
  const { session, route, timeline, window } = situation;
  const surcharge = situation.surchargeOf(timeline.shown);
  const parts = `${grouped(threshold)} threshold - ${grouped(fixed)} system and tools - ${grouped(kept)} kept`;
  const limits = `${grouped(budget.tokens)} tokens, ${counted(budget.frames, "frame")}, ${grouped(budget.bytes)} bytes`;
  return [
    `${parts} = ${grouped(threshold - fixed - kept)} free (window ${grouped(window)})`,
    `${grouped(archiveTokens(room))} for the archive: at most half of that, aiming for 60% of the threshold in all`,
    ...(surcharge > 1 ? [`divided by ${surcharge}, as the provider bills that much more than the estimate`] : []),
    ...((session.backoff.cap.frames ?? session.backoff.cap.tokens) === undefined
      ? []
      : ["lowered after failed requests (undo: /snapcompact on)"]),
    `now at most ${limits}; a request may hold ${counted(route.maxImages, "image")}`,
    `when frames run out, text takes at most ${grouped(budget.text)} of those tokens`,
  ];
}

function methodLines(situation: Situation, budget: Required<Budget>): string[] {
  const { session, settings } = situation;
  const ownChain = session.agent.ownChain();
  const tried = methodOrder(situation, budget);
  const listed = new Set([...(ownChain ? ["snapcompact" as const] : settings.methodOrder), ...tried]);
  const lines = [...listed].map((method) => {
    const reason = obstacle(method, abilitiesOf(situation), situation.options(budget));
    return `${method}: ${reason ? `cannot run, ${reason}` : "can run"}`;
  });
  if (!ownChain) return lines;
  const order = `OMP chooses by its compaction.methodOrder: ${ownChain.join(", ") || "empty"}`;
  return ownChain.includes("snapcompact")
    ? [order, ...lines]
    : [order, "snapcompact: cannot run, it is not in that list"];
}

function lastRunLines({ timeline: { latest }, session, reader }: Situation): string[] {
  if (!latest) return ["none on this branch"];
  const { record, tokensBefore, summary } = latest;
  const result = record
    ? `${record.method}, ${grouped(tokensBefore)} → ${grouped(record.tokensAfter)} tokens`
    : `another method, ${grouped(tokensBefore)} tokens → a summary of ${grouped(textTokens(summary, reader))} and the kept turns`;
  return [result, ...(session.failures ? session.failures.split("\n").map((line) => `passed over ${line}`) : [])];
}

function archiveLines(archive: Replay, folder: string | undefined): string[] {
  const omitted = new Set(archive.omitted.map(({ kind }) => OMISSION_NAMES[kind]));
  return [
    `${counted(archive.turns, "turn")}, ${counted(countFrames(archive), "frame")}, ${grouped(archive.tokens)} tokens`,
    ...(omitted.size > 0 ? [`left to recall: some older ${[...omitted].join(", ")}`] : []),
    `kept in ${folder ?? "memory"}`,
  ];
}

export async function describeStatus(situation: Situation): Promise<string> {
  const { session, timeline, settings, enabled, threshold, fixed } = situation;
  const shown = timeline.shown && (await fitArchive(situation, timeline.shown));
  const room = shown?.room ?? { threshold, fixed, kept: Math.min(USUAL_KEPT_TOKENS, Math.floor(threshold / 4)) };
  const budget = shown?.budget ?? situation.budget(situation.allowance(room, 1), await situation.measure([]));
  const sections = {
    Shape: shapeLines(situation),
    Budget: budgetLines(situation, room, budget),
    Methods: methodLines(situation, budget),
    Inline: [`system prompt: ${settings.systemPrompt}; tool results: ${settings.toolResults ? "on" : "off"}`],
    "Last run": lastRunLines(situation),
    Archive: shown ? archiveLines(shown.archive, session.archives.folder) : [],
  };
  const rows = Object.entries(sections).flatMap(([label, lines]) =>
    lines.map((line, index) => `${(index === 0 ? label : "").padEnd(LABEL_COLUMNS)} ${line}`),
  );
  return [`${enabled ? "on" : "off"}, for ${session.route}`, ...rows].join("\n");
}
