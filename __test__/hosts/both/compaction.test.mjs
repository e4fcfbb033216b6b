import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectFrames, occurrences, sideRequests, thresholdOf, warnings } from "../drive/checks.mjs";
import { assistant, BURIED, history, logLines, RULE, toolTurn, user } from "../drive/history.mjs";
import { compacted, hashes, makeWorld } from "../drive/world.mjs";

test("/compact calls no model, and reports the size that the next request has", async () => {
  const { world, host } = await compacted();
  expect(world.requests).toEqual([]);
  await host.prompt("Go on.");

  expectFrames(world.last);
  const [entry, ...others] = world.compactions();
  expect(others).toEqual([]);
  expect(entry.details.snapcompact.tokensAfter / world.last.tokens).toBeCloseTo(1, 0.5);
  expect(entry.tokensBefore).toBeGreaterThan(1.5 * world.last.tokens);
  expect(entry.summary).toContain(`in ${world.last.images.length} frames`);
  expect(warnings(host)).toEqual([]);
});

test("frames arrive unchanged and without a detail hint on all three wire formats, at one price", async () => {
  const { world, host } = await compacted();
  const seen = [];
  for (const route of ["mock/claude-fable-5", "chat/claude-fable-5", "responses/claude-fable-5", "responses/gpt-5.5"]) {
    await host.setModel(route);
    await host.prompt("Go on.");
    expectFrames(world.last);
    for (const { detail } of world.last.images) expect([undefined, "auto"]).toContain(detail);
    seen.push(hashes(world.last));
  }
  expect(seen[1]).toEqual(seen[0]);
  expect(seen[2]).toEqual(seen[0]);
  expect(seen[3]).not.toEqual(seen[0]);
});

test("3 million characters fit at the first try, in an entry and an RPC result that stay small", async () => {
  const world = await makeWorld({ messages: history(3_000_000) });
  const host = await world.start();
  expect(JSON.stringify(await host.compact()).length).toBeLessThan(64_000);
  await host.stop();
  await (await world.start()).prompt("Go on.");

  expectFrames(world.last);
  expect(world.requests).toHaveLength(1);
  expect(world.last.tokens).toBeLessThan(0.66 * thresholdOf(200_000));
  expect(JSON.stringify(world.compactions()).length).toBeLessThan(64_000);
});

test("an exported page does not grow by the frames", async () => {
  const world = await makeWorld({ messages: history(600_000) });
  const host = await world.start();
  const exported = async () =>
    statSync((await host.send("export_html", { outputPath: join(world.root, "page.html") })).path).size;
  const before = await exported();
  await host.compact();
  expect((await exported()) - before).toBeLessThan(100_000);
});

test("text does not fill a large window once the frames have run out", async () => {
  const { world, host } = await compacted({ messages: history(3_000_000), window: 1_000_000 });
  await host.prompt("Go on.");
  expect(world.last.images.length).toBeGreaterThan(4);
  expect(world.last.text).toContain(RULE);
  expect(world.last.text.length).toBeLessThan(300_000);
});

test("a session at more than twice the window recovers without a summariser", async () => {
  const world = await makeWorld({ window: 100_000, messages: history(550_000) });
  const host = await world.start();
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(await host.answer()).toBe("OK");
  expect(sideRequests(world)).toEqual([]);
  expect(world.compactions()).toHaveLength(1);
});

test("one tool result larger than the window is archived, and can be recalled", async () => {
  const huge = toolTurn("huge", `${logLines(4000)}\nneedle-9F3k\n${logLines(4000)}`);
  const world = await makeWorld({ window: 100_000, messages: [...history(30_000), user("Read it all."), ...huge] });
  const host = await world.start();
  await host.compact();
  await host.prompt("Go on.");

  expect(world.last.error).toBeUndefined();
  expect(world.last.text).toContain("Read it all.");
  expect(world.compactions()).toHaveLength(1);
  expect(await world.recall(host, { action: "search", query: "needle-" })).toContain("needle-9F3k");
});

test("one request followed by 200 tool calls stays as text", async () => {
  const steps = Array.from({ length: 200 }, (_, step) => toolTurn(`step${step}`, logLines(20, `s${step}`))).flat();
  const { world, host } = await compacted({ messages: [user(RULE), ...steps, assistant("Half done.")] });
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(await world.recall(host, { action: "search", query: "cat step0.log" })).toContain("step0");
});

test("/compact with instructions goes to the summariser with the archive, and recall outlasts both", async () => {
  const secretThought = assistant({ type: "thinking", thinking: "thinking-canary" }, "Noted fact-A.");
  const settings = { snapcompact: { includeThinking: true } };
  const { world, host } = await compacted({
    settings,
    messages: history(900_000, [user("Note this."), secretThought]),
  });
  const addTurns = async (tag) => {
    world.provider.reply = () => logLines(900, tag);
    for (const turn of [1, 2, 3]) await host.prompt(`Request ${tag}-${turn}.`);
  };
  await host.setModel("chat/gpt-5.5");
  await addTurns("first");
  world.provider.reply = () => "SUMMARY-ONE";
  await host.compact("Focus on the billing code.");

  const [summarised] = sideRequests(world);
  expect(summarised.error).toBeUndefined();
  expect(summarised.images).toEqual([]);
  for (const part of [RULE, "Request first-1.", "Focus on the billing code."]) expect(summarised.text).toContain(part);
  expect(summarised.text).not.toContain("thinking-canary");
  expect(world.compactions().at(-1).summary.length).toBeLessThan(10_000);
  expect(await world.recall(host, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(world.last.images).toEqual([]);

  await host.setModel("mock/claude-fable-5");
  await addTurns("second");
  await host.compact();
  world.provider.reply = () => "OK";
  await host.prompt("Go on.");
  expect(world.last.images.length).toBeGreaterThan(0);
  await host.setModel("mock/plain");
  await host.prompt("Go on.");
  expect(occurrences(world.last.text, "SUMMARY-ONE")).toBe(1);
  expect(world.last.text).not.toContain("Request first-1.");
  expect(await world.recall(host, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(await world.recall(host, { action: "read", turn: 1, earlier: true })).toContain(RULE);
});

test("without the extension, the entry still carries the user's rule", async () => {
  const { world, host } = await compacted();
  await host.stop();
  await (await world.start({ extension: false })).prompt("Go on.");

  expect(world.last.text).toContain("[snapcompact]");
  expect(world.last.text).toContain(RULE);
});

test("the status explains itself, and view writes the frames to a page", async () => {
  const { world, host } = await compacted();
  await host.prompt("Go on.");
  const status = await host.command("/snapcompact");
  for (const line of [
    /Shape +sans9, the default for the reader/,
    /Budget +[\d,]+ threshold - [\d,]+ system and tools - [\d,]+ kept = [\d,]+ free/,
    /snapcompact: can run/,
    /Last run +snapcompact, [\d,]+ → [\d,]+ tokens/,
  ]) {
    expect(status).toMatch(line);
  }

  const page = readFileSync(new URL((await host.command("/snapcompact view")).match(/file:\S+/)[0]), "utf8");
  for (const { data } of world.last.images) expect(page.includes(data)).toBe(true);
  expect(await host.command("/snapcompact veiw")).toMatch(/"veiw" is not a command[\s\S]*\/snapcompact view/);

  await host.setModel("mock/plain");
  expect(await host.command("/snapcompact")).toContain("snapcompact: cannot run, plain takes no images");
  expect(world.requests).toHaveLength(1);
});

test("off leaves compaction to the host across a restart, and still sends the archive", async () => {
  const { world, host } = await compacted();
  await host.command("/snapcompact off");
  await host.stop();
  const resumed = await world.start();
  world.provider.reply = () => logLines(900);
  for (const turn of [1, 2, 3]) await resumed.prompt(`Request ${turn}.`);
  expectFrames(world.last);
  expect(resumed.footers.at(-1)).toContain("off");

  world.provider.reply = () => "SUMMARY";
  await resumed.compact();
  expect(world.compactions().at(-1).summary).not.toContain("[snapcompact]");
  await resumed.prompt("Go on.");
  expect(await resumed.command("/snapcompact on")).toContain("on for this session");
  expect(await world.recall(resumed, { action: "search", query: "Standing rule" })).toContain(RULE);
});

test("recall answers before any compaction, and explains a bad call", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  const host = await world.start();
  expect(await world.recall(host, { action: "list" })).toContain("Nothing is archived yet");
  await host.compact();
  expect(await world.recall(host, { action: "search" })).toContain("query");
  const first = await world.recall(host, { action: "read", query: "" });
  const next = JSON.parse(first.match(/with (\{.*\})$/)[1]);
  expect(await world.recall(host, next)).not.toBe(first);
  expect(warnings(host)).toEqual([]);
});
