import { execFileSync, spawnSync } from "node:child_process";
import { createHash, createHmac } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanUp, compact, recall, replay } from "../../index.js";
import {
  filesIn,
  flipByte,
  framesOf,
  inProcess,
  model,
  recallAll,
  rejects,
  scratch,
  session,
  textOf,
} from "./support.mjs";

const posix = process.platform !== "win32";
const hashesOf = ({ blocks }) => blocks.map((block) => block.sha256 ?? block.text);

async function twoPasses(dir) {
  const first = await compact(session(1), { model, dir });
  return [first, await compact(session(2), { dir, previous: first.checkpoint })];
}

/** Signs as docs/archive.md describes, to reach the checks behind the signature. */
function signed(dir, { signature: _, ...fields }) {
  const sorted = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  const hmac = createHmac("sha256", readFileSync(join(dir, "key")));
  return {
    ...fields,
    signature: hmac.update(`snapcompact checkpoint\n${JSON.stringify(fields, sorted)}`).digest("hex"),
  };
}

test("a store of format 1 opens whole", async () => {
  const dir = scratch();
  cpSync(new URL("fixtures/format-1", import.meta.url), dir, { recursive: true });
  const checkpoint = JSON.parse(readFileSync(join(dir, "checkpoint.json"), "utf8"));
  expect((await recallAll(checkpoint, { action: "read" }, { dir })).join("")).toBe(
    readFileSync(join(dir, "recalled.txt"), "utf8"),
  );
  expect(textOf(await replay(checkpoint, { dir }))).toContain("¶2 user: Never push to main. 不要");
  expect((await compact(session(1), { dir, previous: checkpoint })).checkpoint.segments).toHaveLength(3);
});

test("files are private, segments are named by their hash, and a restart draws nothing", async () => {
  const dir = join(scratch(), "new", "store");
  const [, result] = await twoPasses(dir);
  for (const name of posix ? ["", ...readdirSync(dir, { recursive: true })] : [])
    expect(statSync(join(dir, name)).mode & 0o77).toBe(0);
  for (const path of filesIn(join(dir, "segments"))) {
    expect(basename(path, ".jsonl")).toBe(createHash("sha256").update(readFileSync(path)).digest("hex"));
  }
  expect(await inProcess({ dir, checkpoint: result.checkpoint })).toEqual([{ drawn: 0, blocks: hashesOf(result) }]);
});

test("without dir nothing touches the disk", async () => {
  const folder = scratch();
  await replay((await compact(session(1), { model, keyFile: join(folder, "key") })).checkpoint);
  expect(readdirSync(folder)).toEqual([]);
});

test("an edited, unsigned or foreign checkpoint is neither replayed, recalled nor extended", async () => {
  const dir = scratch();
  const [, { checkpoint }] = await twoPasses(dir);
  const foreign = (await compact(session(1), { model, dir: scratch() })).checkpoint;
  for (const bad of [
    foreign,
    { ...checkpoint, signature: undefined },
    { ...checkpoint, segments: checkpoint.segments.slice(1) },
    { ...checkpoint, version: 2 },
    { ...checkpoint, options: { ...checkpoint.options, cwd: "/" } },
    { ...checkpoint, extra: 1 },
    signed(dir, { ...checkpoint, segments: [["../key", 1]] }),
  ]) {
    await rejects(replay(bad, { dir }), "BAD_SIGNATURE");
    await rejects(recall(bad, { action: "list" }, { dir }), "BAD_SIGNATURE");
    await rejects(compact(session(3), { dir, previous: bad }), "BAD_SIGNATURE");
  }
  await rejects(replay(signed(dir, { ...checkpoint, version: 2 }), { dir }), "UNSUPPORTED_VERSION", /upgrade/);
  expect((await replay(Object.fromEntries(Object.entries(checkpoint).reverse()), { dir })).turns).toBeGreaterThan(0);
});

test("no signed nonsense in a checkpoint or a segment gets past a clear error", async () => {
  const dir = scratch();
  const [{ checkpoint }] = await twoPasses(dir);
  const message = fc.oneof(
    fc.json(),
    fc.string(),
    fc.jsonValue().map((content) => JSON.stringify({ role: "user", content })),
  );
  const header = fc.oneof(
    fc.json(),
    fc.array(fc.nat(4), { maxLength: 3 }).map((turns) => JSON.stringify({ version: 1, turns })),
  );
  const field = fc.dictionary(fc.constantFrom("version", "segments", "tokens", "options"), fc.jsonValue(), {
    maxKeys: 1,
  });
  const property = fc.asyncProperty(
    header,
    fc.array(message, { maxLength: 3 }),
    fc.nat(5),
    field,
    async (head, lines, last, edit) => {
      const text = [head, ...lines, ""].join("\n");
      const name = createHash("sha256").update(text).digest("hex");
      writeFileSync(join(dir, "segments", `${name}.jsonl`), text);
      const fuzzed = signed(dir, { ...checkpoint, segments: [[name, last]], ...edit });
      for (const call of [replay(fuzzed, { dir }), recall(fuzzed, { action: "read" }, { dir })].map((p) =>
        p.catch((error) => error.code),
      )) {
        expect(await call).not.toBe("INTERNAL");
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_CASES ?? 400) });
});

test("a flipped byte in any stored file is repaired or reported, and never replayed", async () => {
  const dir = scratch();
  const [first, second] = await twoPasses(dir);
  const { checkpoint } = second;
  for (const path of filesIn(dir)) {
    const undo = flipByte(path);
    const [cold] = await inProcess({ dir, checkpoint });
    if (path.endsWith(".png")) {
      expect(cold).toEqual({ drawn: 1, blocks: hashesOf(second) });
      expect((await inProcess({ dir, checkpoint }))[0].drawn).toBe(0);
    } else {
      const turns = path.includes(checkpoint.segments[0][0])
        ? `1-${first.turns}`
        : `${first.turns + 1}-${second.turns}`;
      const [code, message] = path.endsWith("key")
        ? ["BAD_SIGNATURE", /key/]
        : ["ARCHIVE_DAMAGED", new RegExp(`turns ${turns} `)];
      expect(cold).toEqual({ code, message: expect.stringMatching(message) });
      await rejects(replay(checkpoint, { dir }), code, message);
      await rejects(recallAll(checkpoint, { action: "list" }, { dir }), code, message);
      await rejects(compact(session(3), { dir, previous: checkpoint }), code, message);
    }
    undo();
  }
});

test("a swapped, cut or deleted frame is drawn again, and a lost segment comes back with its messages", async () => {
  const dir = scratch();
  const [, result] = await twoPasses(dir);
  const [a, b, c] = filesIn(join(dir, "frames"));
  cpSync(b, a);
  writeFileSync(b, "");
  rmSync(c);
  expect(await inProcess({ dir, checkpoint: result.checkpoint })).toEqual([{ drawn: 3, blocks: hashesOf(result) }]);

  rmSync(join(dir, "segments", `${result.checkpoint.segments[0][0]}.jsonl`));
  await rejects(replay(result.checkpoint, { dir }), "ARCHIVE_DAMAGED", /is missing/);
  expect((await recall(result.checkpoint, { action: "read", turn: result.turns }, { dir })).text).toContain("¶");
  await compact(session(1), { model, dir });
  expect((await replay(result.checkpoint, { dir })).blocks).toEqual(result.blocks);
});

test("clean-up takes frames and leftovers, and leaves every branch and the user's own files", async () => {
  const dir = scratch();
  const [first, second] = await twoPasses(dir);
  const own = ["notes.txt", "segments/notes.txt", "frames/photo.png", "segments/.partial-live"].map((name) =>
    join(dir, name),
  );
  const abandoned = join(dir, "segments", ".partial-old");
  for (const path of [...own, abandoned]) writeFileSync(path, "x");
  utimesSync(abandoned, 0, 0);
  expect((await cleanUp({ dir })).files).toBe(framesOf(second).length + 1);
  expect(filesIn(dir)).toEqual(expect.arrayContaining(own));
  for (const result of [first, second])
    expect((await inProcess({ dir, checkpoint: result.checkpoint }))[0].blocks).toEqual(hashesOf(result));
});

test("no returned checkpoint is lost when the process is killed at random", async () => {
  const dir = scratch();
  let checkpoint;
  for (const [round, delay] of fc.sample(fc.nat(40), { seed: 1, numRuns: 12 }).entries()) {
    const onLine = (child) => setTimeout(() => child.kill("SIGKILL"), delay);
    const outcomes = await inProcess({ dir, checkpoint, passes: 50, seed: round * 50, chars: 15_000 }, { onLine });
    for (const outcome of outcomes) expect(hashesOf(await replay(outcome.checkpoint, { dir }))).toEqual(outcome.blocks);
    checkpoint = round % 4 === 3 ? undefined : outcomes.at(-1).checkpoint;
  }
});

test("processes that race on a new store share one key and lose nothing", async () => {
  const dir = join(scratch(), "store");
  const runs = await Promise.all([1, 1, 1, 20].map((seed) => inProcess({ dir, passes: 4, seed })));
  expect(runs.flat()).toHaveLength(16);
  for (const outcome of runs.flat())
    expect(hashesOf(await replay(outcome.checkpoint, { dir }))).toEqual(outcome.blocks);
});

test.runIf(posix)("on a read-only store, compact fails clearly and replay still works", async () => {
  const dir = scratch();
  const [, result] = await twoPasses(dir);
  await cleanUp({ dir });
  execFileSync("chmod", ["-R", "a+rX,a-w", dir]);
  // Root may write anywhere.
  const job = { dir, checkpoint: result.checkpoint, uid: process.getuid() === 0 ? 65534 : undefined };
  const [[failed], [replayed]] = [await inProcess({ ...job, passes: 1, seed: 9 }), await inProcess(job)];
  execFileSync("chmod", ["-R", "u+w", dir]);
  expect(failed).toEqual({ code: "STORE_FAILED", message: expect.stringMatching(/segments.*denied/) });
  expect(replayed.blocks).toEqual(hashesOf(result));
});

test.runIf(posix && spawnSync("sh", ["-c", "ulimit -f 1"]).status === 0)(
  "a write that runs out of room loses nothing",
  async () => {
    const dir = scratch();
    const [, result] = await twoPasses(dir);
    const before = filesIn(join(dir, "segments"));
    // A limit on file size fails a write partway, as a full disk does.
    const wrapper = ["sh", "-c", 'trap "" XFSZ; ulimit -f 20; exec "$@"', "sh"];
    expect(await inProcess({ dir, checkpoint: result.checkpoint, passes: 1, seed: 9 }, { wrapper })).toMatchObject([
      { code: "STORE_FAILED" },
    ]);
    expect(filesIn(join(dir, "segments"))).toEqual(before);
    expect((await inProcess({ dir, checkpoint: result.checkpoint }))[0].blocks).toEqual(hashesOf(result));
  },
);
