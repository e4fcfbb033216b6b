// Awkward and large inputs on a Fable model, through the library on Bun and Node and through the command line.
import { spawnSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compact, release } from "../index.js";
import { READERS, SESSION_CHARS, synthetic, uncached, WIDE } from "./inputs.mjs";
import * as peer from "./peer.mjs";
import { inChild, RUNTIMES, scratch } from "./processes.mjs";
import { atLeast, atMost, longestWait, median, race, table, timed } from "./timing.mjs";

const [{ model }] = READERS;
const ours = (messages, options) => compact(uncached(messages), { model, force: true, ...options });
const cli = join(import.meta.dirname, "../dist/cli/main.js");

function save(entries) {
  const path = join(scratch(), "session.jsonl");
  writeFileSync(path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  return path;
}

async function inputs() {
  const row = table(
    "compact",
    "Input",
    "MB",
    "Peer ms",
    "Bun ms",
    "Times as fast",
    "Node ms",
    "Command line ms",
    "Added peak MB on Node",
  );
  const took = {};
  for (const [name, make] of Object.entries(WIDE)) {
    const messages = make();
    const [theirs, bun] = await race(
      { "2 KB": 51, "100x": 1 }[name] ?? 5,
      () => peer.compact(messages, { model }),
      () => ours(messages),
    );
    const lines = save(messages);
    const node = inChild(RUNTIMES.Node, "compact", lines);
    const session = save([
      { type: "session", id: "bench" },
      ...messages.map((message) => ({ type: "message", message })),
    ]);
    const [command] = await race(1, () =>
      spawnSync(RUNTIMES.Node, [cli, "compact", session, "--model", model.id, "--out", scratch()]),
    );
    const mb = statSync(lines).size / 1e6;
    // The input itself is one of the five times its size.
    row(
      name,
      mb,
      theirs.ms,
      bun.ms,
      atLeast(theirs.ms / bun.ms, 1),
      node.ms,
      command.ms,
      atMost(node.addedMb, 4 * mb + 50),
    );
    took[name] = bun.ms;
  }
  return took;
}

async function growth(took) {
  const row = table("Growth", "Measure", "Peer", "Ours");
  row("Time at 10x / at 1x", "", atMost(took["10x"] / took["1x"], 12));
  row("Time at 100x / at 10x", "", atMost(took["100x"] / took["10x"], 12));
  const large = WIDE["10x"]();
  const wait = await longestWait(() => peer.compact(large, { model }));
  row(
    "Longest wait of the JavaScript thread at 10x, ms",
    wait,
    atMost(await longestWait(() => ours(large)), wait / 10),
  );

  const batches = Array.from({ length: 50 }, (_, seed) => synthetic(SESSION_CHARS / 10, seed + 100));
  const atOnce = (work) => () => Promise.all(batches.map(work));
  const [theirs, together] = await race(
    5,
    atOnce((batch) => peer.compact(batch, { model })),
    atOnce((batch) => ours(batch)),
  );
  row("50 calls at once, ms", theirs.ms, atMost(together.ms, theirs.ms));
  const billed = (results) => results.reduce((sum, { blocks }) => sum + peer.bill(blocks, READERS[0]), 0);
  row("Tokens of those 50", billed(theirs.result.map(peer.sent)), billed(together.result));
  row("Resident MB on Node after each 250 of 1,000 requests", "", inChild(RUNTIMES.Node, "requests").join(", "));
}

/** The peer is timed on the last pass alone, on an archive of all the earlier text. */
async function passes() {
  const row = table(
    "A further compaction",
    "New text each time",
    "Our 2nd to 6th, ms",
    "Our 96th to 100th, ms",
    "Peer's 100th, ms",
  );
  for (const [label, chars] of [
    ["3,000 characters, so all fits", 3000],
    ["50,000 characters, so old turns fade", 50_000],
  ]) {
    const batches = Array.from({ length: 100 }, (_, pass) => synthetic(chars, chars + pass));
    const times = [];
    let previous;
    for (const batch of batches) {
      const { ms, result } = await timed(() => compact(batch, { model, previous, force: true }));
      previous = result.checkpoint;
      times.push(ms);
    }
    await release(previous);
    const earlier = await peer.compact(batches.slice(0, -1).flat(), { model });
    row(
      label,
      median(times.slice(1, 6)),
      median(times.slice(-5)),
      (await timed(() => peer.compact(batches.at(-1), { model, previous: earlier }))).ms,
    );
  }
}

await growth(await inputs());
await passes();
