import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compact, imageTokens, recall, replay, textTokens } from "../../index.js";
import {
  bytesIn,
  exchange,
  filesIn,
  framesOf,
  model,
  recallAll,
  rejects,
  scratch,
  session,
  textOf,
} from "./support.mjs";

const bytesOf = (result) => framesOf(result).reduce((sum, frame) => sum + frame.data.length, 0);

test("a replay equals the compaction, and draws nothing", async () => {
  const { checkpoint, blocks, tokens } = await compact(session(1), { model, shape: "sans13", budget: { frames: 2 } });
  expect(await replay(JSON.parse(JSON.stringify(checkpoint)))).toMatchObject({ blocks, tokens, drawn: 0 });
});

test("a replay refits to the model and budget of the moment", async () => {
  const { checkpoint, tokens } = await compact(session(2, 400_000), { model });
  const half = await replay(checkpoint, { budget: { tokens: Math.floor(tokens / 2) } });
  expect(half.tokens).toBeLessThanOrEqual(tokens / 2);
  expect(half.omitted[0].kind).toBe("output");
  expect(framesOf(await replay(checkpoint, { model: { id: "deepseek-v4.1" } }))[0].width).toBe(1302);
  const blind = await replay(checkpoint, { model: { ...model, input: ["text"] } });
  expect([blind.blocks.length, blind.tokens <= 16_000]).toEqual([1, true]);
  expect((await replay(checkpoint)).tokens).toBe(tokens);
});

test("the result is smaller or is NO_GAIN with nothing stored, at every size", async () => {
  const outcomes = new Set();
  for (let chars = 0; chars < 60_000; chars += 200 + chars / 6) {
    const dir = join(scratch(), "store");
    const messages = [{ role: "assistant", content: "Plain prose goes on. ".repeat(chars / 21) }];
    const result = await compact(messages, { model, dir }).catch((error) => error);
    outcomes.add(result.code);
    if (result.code) expect(existsSync(dir)).toBe(false);
    else {
      const price = (b) => (b.text ? textTokens(b.text, { model }) : imageTokens(b.width, b.height, { model }));
      expect(result.blocks.reduce((sum, block) => sum + price(block), 0)).toBeLessThanOrEqual(result.tokens);
      expect(result.tokens).toBeLessThan(result.sourceTokens);
    }
  }
  expect(outcomes).toEqual(new Set(["NO_GAIN", undefined]));
});

test("a gain is judged against what the previous checkpoint costs now", async () => {
  const { checkpoint: previous, tokens } = await compact(session(3), { model });
  await rejects(compact([], { previous }), "NO_GAIN");
  expect((await compact([], { previous, budget: { tokens: 2000 } })).sourceTokens).toBe(tokens);
  const dearer = { id: "claude-opus-4-8" };
  const switched = await compact(session(4, 20_000), { previous, model: dearer });
  expect(switched.sourceTokens).toBeGreaterThan((await replay(previous, { model: dearer })).tokens);
});

test("summary, frames, summary, frames: each fact stands once, and FILES accumulates", async () => {
  const edit = (path) => exchange("ok", { path }).map((m) => JSON.parse(JSON.stringify(m).replaceAll("bash", "edit")));
  const first = await compact([...edit("first/a.ts"), ...session(5)], { model, previousSummary: "Fact one." });
  const options = { previous: first.checkpoint, previousSummary: "Fact two.", frameText: true };
  const text = textOf(await compact([...session(6), ...edit("second/b.ts")], options));
  expect(text.match(/summary: Fact \w+/g)).toEqual(["summary: Fact one", "summary: Fact two"]);
  const files = textOf(
    await compact([...exchange("x".repeat(9000)), ...edit("second/b.ts")], {
      previous: (await compact([...edit("first/a.ts"), ...exchange("y".repeat(9000))], { model })).checkpoint,
    }),
  );
  expect(files).toContain("second/ b.ts (Write)\nfirst/ a.ts (Write)");
});

test("the limit on bytes holds for CJK pages", async () => {
  const hanzi = (seed) =>
    Array.from({ length: 1900 }, (_, i) => String.fromCodePoint(0x4e00 + (((seed + i) * 7919 * seed) % 20_000)));
  const messages = Array.from({ length: 300 }, (_, seed) => exchange(hanzi(seed + 1).join(""))).flat();
  for (const id of ["claude-fable-5", "gpt-5.5"]) {
    const bytes = bytesOf(await compact(messages, { model: { id } }));
    expect([bytes <= 3e6, bytes > 2.4e6]).toEqual([true, true]);
  }
});

test("over 100 compactions the store grows with new text only, and full pages stay", async () => {
  const dir = scratch();
  let [result, input] = [{ blocks: [] }, 0];
  for (let pass = 0; pass < 100; pass++) {
    const messages = session(pass + 500, 3000);
    input += JSON.stringify(messages).length;
    const stable = result.blocks.slice(0, framesOf(result).length);
    result = await compact(messages, { model, dir, previous: result.checkpoint, force: true });
    if (stable.length > 1) expect(result.blocks.slice(0, stable.length)).toEqual(stable);
    expect([result.omitted, result.drawn <= 2]).toEqual([[], true]);
  }
  expect(JSON.stringify(result.checkpoint).length).toBeLessThan(16_000);
  expect(bytesIn(join(dir, "segments"))).toBeLessThan(input * 1.05);
  expect(filesIn(join(dir, "frames"))).toHaveLength(framesOf(result).length);
});

test("a secret is in no pixel, text, index, recall or stored file, even across a cut", async () => {
  const dir = scratch();
  const secret = "sk-9fQ2xLm47ZtR81bKd03";
  const history = (key, token) => [
    { role: "user", content: `use ${key}` },
    ...session(7),
    ...exchange(`${"x ".repeat(595)}${key}${" y".repeat(900)}`, {
      [key]: [token],
      pin: key === secret ? 7741 : "[masked]",
    }),
    ...session(8),
  ];
  const secrets = [secret, /(?<=^|\s)ghp_\w+/gi, "7741"];
  const hidden = await compact(history(secret, "GHP_abc"), { model, dir, secrets, cwd: `/home/${secret}` });
  const absent = await compact(history("[masked]", "[masked]"), { model, secrets, cwd: "/home/[masked]" });
  expect(hidden.blocks).toEqual(absent.blocks);
  const everything = [
    JSON.stringify(await replay(hidden.checkpoint, { dir, frameText: true, budget: { frames: 0, tokens: 1e6 } })),
    JSON.stringify(hidden.checkpoint),
    ...(await recallAll(hidden.checkpoint, { action: "read" }, { dir })),
    ...filesIn(dir).map((path) => readFileSync(path, "latin1")),
  ];
  expect(everything.join()).not.toMatch(/sk-9fQ|81bKd03|GHP_abc/);
});

test("a secret is masked wherever a message can hold it, and a broad pattern mixes no results up", async () => {
  const secret = 'hunter"2';
  const call = (id, args) => ({ type: "toolCall", id: `toolu_${id.repeat(24)}`, name: "f", arguments: args });
  const result = (id, content) => ({ role: "toolResult", toolCallId: `toolu_${id.repeat(24)}`, content });
  const messages = [
    { role: "assistant", content: [call("a", JSON.stringify({ id: secret })), call("b", { type: secret })] },
    result("b", ["second", { type: "resource", id: secret, resource: { type: secret, [secret]: 1 } }, { [secret]: 1 }]),
    result("a", ["first", { type: "json", [secret]: 1 }, { type: secret, source: { type: "base64", data: secret } }]),
    { role: "user", content: 'hunt\u001b[1mer"2\r\u001b[2K' },
    { role: "user", content: JSON.stringify({ secret }) },
    { role: "other", id: secret, state: { role: secret } },
  ];
  const text = textOf(await compact(messages, { force: true, secrets: [secret, /\w{20,}/] }));
  expect(text).not.toContain("hunter");
  expect(text).toMatch(/f id=\[masked]\n¶out: first\n.*¶call: f type=\[masked]\n¶out: second/s);
});

test("masking keeps the value of each key that it hides, and the digits of a long number", async () => {
  const byMail = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`u${n}@example.test`, n]));
  const messages = [...exchange("", byMail), ...exchange("", '{"id":123456789012345678901234,"to":"a@example.test"}')];
  const { checkpoint } = await compact(messages, { force: true, secrets: [/\w+@example\.test/] });
  const text = (await recallAll(checkpoint, { action: "read" })).join("");
  expect(text.match(/^\[masked\]\S*: \d+$/gm)).toHaveLength(5000);
  expect(text).toContain("123456789012345678901234");
});

test("a route's limit holds in a replay for the same model, and lapses for another", async () => {
  const { checkpoint } = await compact(session(3, 200_000), { model, route: { maxImages: 2 } });
  const frames = async (options) => framesOf(await replay(checkpoint, options)).length;
  expect([await frames({}), await frames({ model })]).toEqual([2, 2]);
  expect(await frames({ model: { id: "claude-mythos-5" } })).toBeGreaterThan(2);
});

test("a Claude model has one price on every route, and a route's limits apply when the archive is sent", async () => {
  const routes = [
    { id: "claude-opus-4-8", provider: "anthropic", api: "anthropic-messages" },
    { id: "anthropic/claude-opus-4.8", provider: "openrouter", api: "openai-completions" },
    { id: "claude-opus-4-8@20260101", provider: "google-vertex", api: "google-vertex" },
  ];
  expect(routes.map((model) => imageTokens(1932, 1932, { model }))).toEqual([4761, 4761, 4761]);

  const made = await compact(session(4), { model: { id: "gpt-5.5", provider: "openai" } });
  const sent = framesOf(await replay(made.checkpoint, { model: { id: "gpt-5.5", provider: "github-copilot" } }));
  expect([framesOf(made).length > 1, sent.length, "detail" in sent[0]]).toEqual([true, 1, false]);
});

test("a secret that is learnt later is masked from then on", async () => {
  const { checkpoint } = await compact([...exchange("pass\u001b[1mword hunter2!"), ...session(9)], { model });
  const secrets = ["password hunter2"];
  expect(textOf(await replay(checkpoint, { secrets, frameText: true }))).toContain("¶out: [masked]!");
  expect((await recall(checkpoint, { action: "read", turn: 1 }, { secrets })).text).toContain("\n[masked]!\n");
  expect((await recall(checkpoint, { action: "search", query: "hunter2" }, { secrets })).text).not.toContain("hunter2");
});

test("thinking that one reader got reaches neither Claude nor recall", async () => {
  const thought = { role: "assistant", content: [{ type: "thinking", thinking: "canary 7f3a9c2e1b" }] };
  const options = { model: { id: "gpt-5.5" }, includeThinking: true, frameText: true };
  const result = await compact([thought, ...session(10)], options);
  expect(textOf(result)).toContain("canary");
  expect(textOf(await replay(result.checkpoint, { model, frameText: true }))).not.toMatch(/canary|7f3a9c2e1b/);
  for (const request of [{ action: "list" }, { action: "read" }, { action: "search", query: "7f3a9c2e1b" }]) {
    expect((await recallAll(result.checkpoint, request)).join()).not.toMatch(/canary|7f3a9c2e1b/);
  }
});
