import { join } from "node:path";
import { expect, test } from "vitest";
import { expectText, sideRequests, warnings } from "../drive/checks.mjs";
import { assistant, BURIED, history, logLines, RULE, toolTurn, user } from "../drive/history.mjs";
import { compacted, makeWorld, write } from "../drive/world.mjs";

const order = (...methodOrder) => ({ snapcompact: { methodOrder } });

test("by default a text-only model falls to the host's summariser, with bounded input", async () => {
  const { world, host } = await compacted({
    window: 100_000,
    messages: history(700_000),
    start: { model: "mock/plain" },
    reply: () => "SUMMARY",
  });

  expect(world.requests).toHaveLength(1);
  expect(world.last.error).toBeUndefined();
  expect(world.last.text).toContain(RULE);
  expect(world.compactions()[0].summary).toMatch(/^SUMMARY/);
  expect(warnings(host)).toEqual([expect.stringContaining("plain takes no images")]);
});

test("a span too small to gain from frames goes to the next method", async () => {
  const messages = [user(RULE), assistant("Yes."), user(logLines(1400)), assistant("Read.")];
  const world = await makeWorld({ messages, reply: () => "SUMMARY" });
  const host = await world.start();
  // The provider's count for the whole context must not pass for the size of the span.
  await host.prompt("Go on.");
  await host.compact();
  expect(world.compactions()[0].summary).toMatch(/^SUMMARY/);
});

test.each(["pi", "pi-0.84"])("%s: handoff makes one call, and recall still works", async (name) => {
  const { world, host } = await compacted({
    host: name,
    settings: order("handoff", "soft"),
    reply: () => "## Goal\nShip it.",
  });
  expect(world.requests).toHaveLength(1);
  for (const part of [RULE, "## Constraints", "## Exact commands", "## Next step"])
    expect(world.last.text).toContain(part);

  expect(await world.recall(host, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(world.last.text).toContain("Ship it.");
  expect(world.last.images).toEqual([]);
});

test("a handoff that does not fit passes to shake, which stays text on a vision model", async () => {
  const { world, host } = await compacted({ settings: order("handoff", "shake"), reply: () => logLines(5000) });
  world.provider.reply = () => "OK";
  await host.prompt("Go on.");

  expectText(world.last);
  expect(await host.command("/snapcompact")).toMatch(
    /Last run +shake[\s\S]*passed over handoff: its \d+ tokens exceed/,
  );
});

test("a total failure lists each reason and changes nothing", async () => {
  const reply = () => ({ status: 401, error: "bad key" });
  const world = await makeWorld({ messages: history(250_000), settings: order("snapcompact", "handoff"), reply });
  const host = await world.start({ model: "mock/plain" });

  await expect(host.compact()).rejects.toThrow(/cancelled/);
  expect(warnings(host)).toEqual([expect.stringMatching(/snapcompact: plain takes no images\nhandoff: .*bad key/)]);
  expect(world.compactions()).toEqual([]);
});

test("a cancel stops the chain", async () => {
  const reply = () => new Promise(() => {});
  const world = await makeWorld({ messages: history(250_000), settings: order("handoff", "shake", "soft"), reply });
  const host = await world.start();
  const outcome = host.compact().catch((error) => error.message);
  await host.until(() => world.requests.length > 0);
  await host.send("abort");

  expect(await outcome).toMatch(/cancelled|aborted/);
  expect(world.requests).toHaveLength(1);
  expect(world.compactions()).toEqual([]);
  expect(warnings(host)).toEqual([]);
});

test("another extension's compaction stands, and it is given the archive", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  const other = write(
    join(world.root, "other.mjs"),
    `export default (api) => api.on("session_before_compact", ({ preparation, customInstructions }) => {
      const { firstKeptEntryId, tokensBefore, messagesToSummarize } = preparation;
      const summary = "OTHER saw the rule: " + JSON.stringify(messagesToSummarize).includes("deploy-7Q4z");
      return customInstructions ? { compaction: { summary, firstKeptEntryId, tokensBefore } } : undefined;
    });`,
  );
  const host = await world.start({ args: ["-e", other] });
  await host.compact();
  world.provider.reply = () => logLines(900);
  for (const turn of [1, 2]) await host.prompt(`Request ${turn}.`);
  await host.compact("Use the other one.");

  expect(world.compactions().at(-1).summary).toBe("OTHER saw the rule: true");
  expect(sideRequests(world)).toEqual([]);
});

test("a summary in the middle of one long turn does not swallow the archive", async () => {
  const steps = Array.from({ length: 200 }, (_, step) => toolTurn(`step${step}`, logLines(20))).flat();
  const { world, host } = await compacted({ messages: [user(RULE), ...steps, assistant("Half done.")] });
  const replies = Array.from({ length: 6 }, () => ({ text: logLines(300), tool: "bash", args: { command: "true" } }));
  world.provider.reply = () => replies.shift() ?? "SUMMARY";
  await host.prompt("Go on.");
  await host.compact("Be brief.");

  expect(sideRequests(world).map(({ text }) => text.includes(RULE))).toEqual([true]);
  expect(world.compactions().at(-1).summary.length).toBeLessThan(1000);
});
