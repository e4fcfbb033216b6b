// The headline figures, beside the peer in one process.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { compact, planArchive, recall, renderFrames, replay } from "../index.js";
import { load, READERS, synthetic, uncached } from "./inputs.mjs";
import * as peer from "./peer.mjs";
import { inChild, RUNTIMES, scratch } from "./processes.mjs";
import { atLeast, atMost, median, race, table } from "./timing.mjs";

const root = join(import.meta.dirname, "..");
const path = process.argv[2];
const { messages, cwd } = await load(path);
const [fable] = READERS;
const sum = (items, pick) => items.reduce((total, item) => total + pick(item), 0);
const bytes = (frames) => sum(frames, (frame) => frame.data.length);
const framesOf = ({ blocks }) => blocks.filter((block) => block.type === "image");
const name = path ? basename(path) : "synthetic";
console.log(`${name}: ${messages.length} messages. Bun ${Bun.version}, ${cpus().length} x ${cpus()[0].model}.`);

async function drawing() {
  const row = table("Drawing the same text", "Shape", "Peer ms", "Our ms", "Times as fast", "Bytes, ours / peer");
  const text = peer.transcript(messages).replaceAll("\u000e", "").replaceAll("\u000f", "");
  for (const [shape, frameSize] of [
    ["11on16-bw", 1932],
    ["8on22-bw", 1568],
  ]) {
    const [theirs, ours] = await race(
      5,
      () => peer.render(text, shape, frameSize),
      () => renderFrames(text, { shape, frameSize }),
    );
    row(
      shape,
      theirs.ms,
      ours.ms,
      atLeast(theirs.ms / ours.ms, 8),
      atMost(bytes(ours.result) / bytes(theirs.result), 1.05),
    );
  }
}

async function tokens() {
  const row = table(
    "Billed tokens, nothing omitted",
    "Session",
    "Model",
    "Our transcript as text",
    "Peer",
    "Ours",
    "Ours / peer",
  );
  const sessions = {
    [name]: { messages, cwd },
    sample: await load(join(root, "examples/session.jsonl")),
    "synthetic, other seed": { messages: synthetic(350_000, 77) },
  };
  for (const [label, { messages, cwd }] of Object.entries(sessions)) {
    for (const reader of READERS) {
      const { model } = reader;
      const theirs = peer.sent(await peer.compact(messages, { model }));
      const ours = await compact(messages, { model, cwd, budget: { bytes: 2e7 } });
      const asText = await planArchive(messages, { model, cwd, budget: { frames: 0, tokens: Infinity } });
      if (ours.omitted.length > 0 || theirs.droppedChars > 0)
        row(label, model.id, "too long to keep whole", "", "", "");
      else {
        const [text, before, after] = [asText, theirs, ours].map(({ blocks }) => peer.bill(blocks, reader));
        row(label, model.id, text, before, after, atMost(after / before, reader === fable ? 1 / 3 : 0.8));
      }
    }
  }
}

async function density() {
  const row = table("On a Fable model", "Measure", "Peer", "Ours");
  const { model } = fable;
  const both = [
    peer.sent(await peer.compact(messages, { model })).frames,
    framesOf(await compact(messages, { model, cwd })),
  ];
  const chars = both.map((frames) => sum(frames, (frame) => frame.chars));
  row("Characters per token", chars[0] / peer.bill(both[0], fable), atLeast(chars[1] / peer.bill(both[1], fable), 14));
  row("Base64 bytes per character", bytes(both[0]) / chars[0], atMost(bytes(both[1]) / chars[1], 5.3));

  // A message counts as there when its first words are, letters and digits alone.
  const letters = (text) => text.replace(/[^a-z0-9]/gi, "");
  const said = messages
    .filter(({ role }) => role === "user")
    .map(({ content }) => letters(content[0]?.text ?? `${content}`).slice(0, 40));
  const kept = (text) => `${said.filter((words) => letters(text).includes(words)).length} of ${said.length}`;
  const ours = await planArchive(messages, { model, cwd, budget: { frames: 5 } });
  row(
    "User turns kept in 5 frames",
    kept(peer.sent(await peer.compact(messages, { model, maxFrames: 5 })).text),
    kept(ours.blocks.map((block) => block.text).join("")),
  );

  const start = (side) => median(Array.from({ length: 7 }, () => inChild(RUNTIMES.Bun, "start", side)));
  const [slow, quick] = [start("peer"), start("ours")];
  row("Import and first frame, ms", slow, atMost(quick, slow / 4));
  const addonMb = (folder) =>
    statSync(
      join(
        folder,
        readdirSync(folder).find((file) => file.endsWith(".node")),
      ),
    ).size / 1e6;
  row(
    "Addon, MB",
    addonMb(join(root, `bench/node_modules/@oh-my-pi/pi-natives-${process.platform}-${process.arch}`)),
    atMost(addonMb(root), 8),
  );
}

async function compacting() {
  const row = table(
    "compact",
    "Model",
    "Peer ms",
    "Our ms",
    "Times as fast",
    "With a new store on disk",
    "Repeated replay, % of peer",
  );
  for (const reader of READERS) {
    const { model } = reader;
    const dir = scratch();
    const { checkpoint } = await compact(messages, { model, cwd, dir });
    const [theirs, ours, stored] = await race(
      7,
      () => peer.compact(messages, { model }),
      () => compact(uncached(messages), { model, cwd }),
      () => compact(uncached(messages), { model, cwd, dir: scratch() }),
    );
    if (ours.result.drawn < framesOf(ours.result).length) throw new Error("A cache served a timed compaction.");
    const [again] = await race(15, () => replay(checkpoint, { dir }));
    row(
      model.id,
      theirs.ms,
      ours.ms,
      atLeast(theirs.ms / ours.ms, reader === fable ? 25 : 10),
      theirs.ms / stored.ms,
      atMost((100 * again.ms) / theirs.ms, 1),
    );
  }
}

async function searching() {
  const row = table("Searching 50 MB", "Query", "Reading the files, ms", "Search, ms", "Search / reading");
  const dir = scratch();
  let checkpoint;
  for (let part = 0; part < 10; part++)
    ({ checkpoint } = await compact(synthetic(3.4e6, part), { model: fable.model, dir, previous: checkpoint }));
  const last = [{ role: "user", content: "The id is 7c1e9b04f2." }];
  ({ checkpoint } = await compact(last, { dir, previous: checkpoint, force: true }));
  const read = () => readdirSync(join(dir, "segments")).map((file) => readFileSync(join(dir, "segments", file)));
  for (const [label, query] of [
    ["in the last turn", "7c1e9b04f2"],
    ["misread, so near matches too", "7cle9bO4f2"],
  ]) {
    const [reading, search] = await race(5, read, () => recall(checkpoint, { action: "search", query }, { dir }));
    row(label, reading.ms, search.ms, search.ms / reading.ms);
  }
}

for (const section of [drawing, tokens, density, compacting, searching]) await section();
