/** A scripted coding session: the model reads log files, each of which holds one value that only recall can find. */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const RULE = "Never touch the vendor folder.";
export const THOUGHT = "a private thought";
export const NOTE = `## Goal\nRead the logs.\n## Constraints\n${RULE}`;

const hex = (text) => createHash("sha256").update(text).digest("hex");
export const needle = (file) => `needle ${hex(`needle${file}`).slice(0, 12)}`;

const WORDS = "worker queue retry socket cache parser flush commit timeout shard index batch lease".split(" ");

/** Text that does not repeat, so that no folding can shrink it. */
export function prose(seed, lines) {
  return Array.from({ length: lines }, (_, line) =>
    [...hex(`${seed}/${line}`).slice(0, 9)].map((digit) => WORDS[Number.parseInt(digit, 16) % WORDS.length]).join(" "),
  );
}

export const isCompactionCall = (request) => /handoff note|compaction engine/.test(request.text);
export const isCompacted = (request) => request.text.includes("<compacted-summary>");
export const lastText = (request) => request.messages.at(-1).content[0].text;
export const lastResult = (request) => request.messages.findLast(({ role }) => role === "tool").content[0].text;

/** What a model says to read file number `file`, of about 10,000 characters: enough for DSH's pruner to cut its middle. */
export function readStep(cwd, file) {
  const path = join(cwd, `part${file}.log`);
  writeFileSync(path, prose(file, 170).with(110, needle(file)).join("\n"));
  const text = `Reading part ${file}.\n${prose(`remark${file}`, 60).join("\n")}`;
  return { thinking: THOUGHT, text, tool: "read", args: { file_path: path } };
}

/** Makes the provider give `steps` in order, then "Done.". Calls that compaction makes get a short note. */
export function script({ provider }, steps) {
  const queue = steps[Symbol.iterator]();
  provider.reply = (request) => (isCompactionCall(request) ? NOTE : (queue.next(request).value ?? "Done."));
}

/** The archive in a request, to tell one compaction's from the next. */
export const archiveOf = (request) => JSON.stringify(request.messages[1].content);

/** Reads files until requests have shown `count` different archives. */
export function* readUntilCompacted(host, count, first = 0) {
  const seen = new Set();
  for (let file = first; seen.size < count; file++) {
    if (file > first + 200) throw new Error("DSH did not compact.");
    const request = yield readStep(host.cwd, file);
    if (isCompacted(request)) seen.add(archiveOf(request));
  }
}

export const searchStep = (query) => ({ tool: "snapcompact_recall", args: { action: "search", query } });

/** Boots DSH, and works in a new session until it has been compacted once. */
export async function compactedSession(host, choices) {
  const dsh = await host.open();
  const id = await dsh.call("start", choices);
  script(host, readUntilCompacted(host, 1));
  const reason = await dsh.call("prompt", `${RULE} Read all the logs.`);
  if (reason.kind !== "completed") throw new Error(JSON.stringify(reason));
  return { ...dsh, id };
}

/** Has the model search the archive for a file's needle by its first half. Gives what the tool returned. */
export async function recallNeedle(host, { call }, file) {
  script(host, [searchStep(needle(file).slice(0, 13))]);
  await call("prompt", "Look it up.");
  return lastResult(host.provider.requests.at(-1));
}
