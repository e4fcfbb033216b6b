/**
 * The product's main job, run against whichever `snapcompact` resolves from here: compact twice into a store,
 * replay, recall, and draw every shape. It prints the frames' hashes, which must be the same everywhere.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanUp, compact, recall, renderFrames, replay, shapes } from "snapcompact";

const model = { id: "claude-fable-5", provider: "anthropic" };

function prose(seed, lines) {
  const line = (n) => `Step ${seed}.${n} moved ${(seed * 7919 + n * 104729) % 9973} rows from shard ${(seed + n) % 17}`;
  return Array.from({ length: lines }, (_, n) => line(n)).join(", then we checked the totals.\n");
}

function turns(from, to) {
  return Array.from({ length: to - from }, (_, n) => from + n).flatMap((turn) => [
    { role: "user", content: `Migrate batch ${turn}.` },
    { role: "assistant", content: [{ type: "text", text: prose(turn, 40) }] },
  ]);
}

function frameHashes(blocks) {
  const frames = blocks.filter(({ type }) => type === "image");
  assert.notEqual(frames.length, 0);
  return frames.map(({ data, sha256 }) => {
    const png = Buffer.from(data, "base64");
    assert.equal(png.toString("latin1", 1, 4), "PNG");
    assert.equal(createHash("sha256").update(png).digest("hex"), sha256);
    return sha256;
  });
}

assert.equal(createRequire(import.meta.url)("snapcompact").compact, compact);

const scratch = mkdtempSync(join(tmpdir(), "snapcompact-job-"));
const dir = join(scratch, "a störe", "档案");
const first = await compact(turns(0, 30), { model, dir });
const second = await compact(turns(30, 60), { model, dir, previous: first.checkpoint });
assert.ok(second.tokens < second.sourceTokens);
const hashes = { compact: frameHashes(second.blocks) };

await cleanUp({ dir });
assert.deepEqual(frameHashes((await replay(second.checkpoint, { dir })).blocks), hashes.compact);
const found = await recall(second.checkpoint, { action: "search", query: "Step 17.23 " }, { dir });
assert.match(found.text, /Step 17\.23 moved \d+ rows from shard 6/);
rmSync(scratch, { recursive: true });

const mixed = `${prose(1, 30)}\nÜbergröße, привет, καλημέρα, 压缩历史, ひらがな, 한글 → ✓ 🚀`;
for (const shape of Object.keys(shapes()).sort()) hashes[shape] = frameHashes(await renderFrames(mixed, { shape }));

console.log(JSON.stringify(hashes, null, 2));
