import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import * as api from "../../index.js";
import { exchange, framesOf, model, recallAll, rejects, session, textOf } from "./support.mjs";

const { compact, measure, planArchive, recall, renderFrames, replay, resolveShape } = api;

test("import and require give the same functions", () => {
  expect(createRequire(import.meta.url)("../../index.js").compact).toBe(compact);
});

test("a frame is a PNG of the size, hash and price that it states", async () => {
  const frames = await renderFrames("字 and words. ".repeat(4000), { model });
  expect(frames.reduce((sum, frame) => sum + frame.chars, 0)).toBe(13 * 4000);
  for (const frame of frames) {
    const file = Buffer.from(frame.data, "base64");
    expect(PNG.sync.read(file)).toMatchObject({ width: frame.width, height: frame.height });
    expect(frame.sha256).toBe(createHash("sha256").update(file).digest("hex"));
    expect(frame.tokens).toBe(39 * Math.ceil(frame.height / 28));
  }
  expect(await renderFrames("")).toEqual([]);
});

test("a plan is plain data whose pages draw as compact draws them, filtered or not", async () => {
  const messages = [...session(1), ...exchange("😀 é 字\n".repeat(200)), ...session(2)];
  const plan = JSON.parse(JSON.stringify(await planArchive(messages, { model })));
  const pages = plan.blocks.filter((block) => block.type === "page");
  const compacted = await compact(messages, { model });
  expect(await renderFrames(pages)).toEqual(framesOf(compacted));
  expect(await renderFrames(pages.slice(2, 3), { model })).toEqual(framesOf(compacted).slice(2, 3));
  expect([plan.tokens, plan.sourceTokens]).toEqual([compacted.tokens, (await measure(messages, { model })).tokens]);

  await rejects(renderFrames([{ ...pages[0], text: "edited" }]), "INVALID_ARGUMENT", /spans/);
  await rejects(renderFrames([{ ...pages[0], text: pages[0].text.repeat(2) }]), "INVALID_ARGUMENT", /does not fit/);
});

test("a host's model and messages work as they are", async () => {
  const details = { size: 1n };
  details.self = details;
  const hostModel = { ...model, provider: "anthropic", cost: { input: 3 }, headers: { key: "sk-1" }, stream() {} };
  const result = await compact([...session(1), { role: "custom", content: "note", details }], { model: hostModel });
  expect(JSON.stringify(result.checkpoint)).not.toContain("sk-1");
  expect(resolveShape(hostModel)).toMatchObject({ name: "sans9", rule: "claude-fable", routeRule: "anthropic" });
});

test("half a surrogate pair reads as U+FFFD and spoils nothing around it", async () => {
  const messages = [{ role: "user", content: "a\ud83d \\ud83d 😀" }];
  const { checkpoint, blocks } = await compact(messages, { force: true, previousSummary: "\udc00" });
  expect(blocks[0].text).toContain("a� \\ud83d 😀");
  expect((await recallAll(checkpoint, { action: "read", turn: 2 }))[0]).toBe("¶2 user:\na� \\ud83d 😀\n");
});

const circular = { role: "user" };
circular.content = [circular];

test.each([
  [() => planArchive("text"), /messages must be an array/],
  [() => planArchive([{ role: "user" }, null]), /messages\[1\] is not a message/],
  [() => planArchive([circular]), /messages\[0\] cannot be written/],
  [() => planArchive([], null), /options must be an object/],
  [() => planArchive([], { budgett: {} }), /unknown field `budgett`/],
  [() => planArchive([], { budget: { frames: -1 } }), /budget.frames.*whole number/],
  [() => planArchive([], { budget: { tokens: 1.5 } }), /budget.tokens/],
  [() => planArchive([], { budget: { bytes: Number.NaN } }), /bytes is NaN/],
  [() => planArchive([], { caps: { headRatio: 2 } }), /headRatio is 2/],
  [() => planArchive([], { model: "gpt-5.5" }), /options.model/],
  [() => planArchive([], { signal: true }), /AbortSignal/],
  [() => planArchive([], { secrets: [7] }), /a string or a RegExp/],
  [() => renderFrames(7), /string or an array of pages/],
  [() => renderFrames([{ type: "text", text: "x" }]), /pages\[0\]/],
  [() => renderFrames("x", { shape: "tiny" }), /one of sans9/],
  [() => renderFrames("x", { shape: { font: "8x13", pitch: 4 } }), /pitch is 4; give 13/],
  [() => renderFrames("x", { frameSize: 100_000 }), /frame size is 100000/],
  [() => renderFrames("x", { shape: "doc-8on16-bw", frameSize: 300 }), /needs at least/],
  [() => replay(null), /checkpoint must be an object/],
  [() => compact([], { dir: "" }), /empty/],
])("bad input rejects and names its cause: %s", (call, message) => rejects(call(), "INVALID_ARGUMENT", message));

test("nesting past the limit is refused, however deep", async () => {
  const nested = (depth) =>
    exchange(
      "",
      Array.from({ length: depth }).reduce((inner) => ({ inner }), "core"),
    );
  expect(textOf(await planArchive(nested(100), { caps: { argument: 2000 } }))).toContain("core");
  for (const depth of [200, 100_000]) await rejects(planArchive(nested(depth)), "TOO_LARGE");
});

test("a history of 256 MB is taken, and one past 1 GiB is refused", async () => {
  const megabytes = (count) =>
    Array(count / 8)
      .fill(exchange("some words\n".repeat(8e6 / 11)))
      .flat();
  const { checkpoint, turns } = await compact(megabytes(256), { model });
  expect(turns).toBe(32);
  await api.release(checkpoint);
  await rejects(recall(checkpoint, { action: "list" }), "ARCHIVE_DAMAGED");
  await rejects(compact(megabytes(1080), { model }), "TOO_LARGE", /1 GiB/);
});

test("an abort rejects with its reason, before or during the work", async () => {
  const reason = new Error("stop");
  await expect(compact(session(1), { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  const controller = new AbortController();
  const running = renderFrames("many words ".repeat(2e6), { signal: controller.signal });
  setTimeout(() => controller.abort(reason), 5);
  await expect(running).rejects.toBe(reason);
});

test("50 calls at once give what they give alone", async () => {
  const batches = Array.from({ length: 50 }, (_, seed) => session(seed + 100, 20_000));
  const together = await Promise.all(batches.map((batch) => compact(batch, { model })));
  for (const [index, batch] of batches.entries()) {
    const pages = (await planArchive(batch, { model })).blocks.filter((block) => block.type === "page");
    expect(framesOf(together[index])).toEqual(await renderFrames(pages));
  }
});
