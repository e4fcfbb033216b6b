import { join } from "node:path";
import { expect, test } from "vitest";
import { expectFrames, sideRequests, thresholdOf, warnings } from "../drive/checks.mjs";
import { BURIED, logLines, RULE } from "../drive/history.mjs";
import { HOST, makeWorld, write } from "../drive/world.mjs";

const WINDOW = 100_000;

/** Each prompt makes the model write a file and run a command, then answer at length. */
function work(world) {
  const steps = [];
  world.provider.reply = () => steps.shift() ?? "OK";
  return (host, turn, prompt = `Do step ${turn}.`) => {
    write(
      join(world.project, `${turn}.log`),
      `${logLines(90, `run${turn}`)}\n${turn === 0 ? BURIED : ""}\n${logLines(90)}`,
    );
    steps.push(
      { tool: "write", args: { path: `notes-${turn}.md`, content: `note ${turn}` } },
      { tool: "bash", args: { command: `cat ${turn}.log` } },
      { thinking: "thinking-canary", text: logLines(220, `finding${turn}`) },
    );
    return host.prompt(prompt);
  };
}

async function grow(world, host, compactions) {
  const step = work(world);
  await step(host, 0, RULE);
  let turn = 1;
  for (; world.compactions().length < compactions && turn < 60; turn++) await step(host, turn);
  await host.prompt("Where are we?");
  return turn;
}

test.each(HOST === "pi" ? ["pi", "pi-0.84"] : ["omp"])("%s keeps the thread through six compactions", async (name) => {
  const world = await makeWorld({ host: name, window: WINDOW, settings: { compaction: { keepRecentTokens: 6000 } } });
  const host = await world.start();
  const turns = await grow(world, host, 6);
  const entries = world.compactions();

  expect(entries).toHaveLength(6);
  expect(turns / entries.length).toBeGreaterThan(2);
  expect(sideRequests(world)).toEqual([]);
  expect(warnings(host)).toEqual([]);
  expect(host.notices.filter((notice) => notice.includes("/snapcompact calibrate"))).toHaveLength(1);
  for (const entry of entries) {
    expect(entry.summary).toMatch(/^\[snapcompact\] \d+ turns archived in \d+ frames?, [\d,]+ → [\d,]+ tokens/);
    expect(entry.details.snapcompact.tokensAfter).toBeLessThanOrEqual(0.6 * thresholdOf(WINDOW));
    expect(JSON.stringify(entry).length - JSON.stringify(entry.systemMessage ?? "").length).toBeLessThan(32_000);
  }

  const archived = world.requests.slice(world.requests.findIndex(({ images }) => images.length > 0));
  for (const request of world.requests) expect(request.text).toContain(RULE);
  for (const request of archived) {
    expectFrames(request);
    // A provider caches up to the last breakpoint, so it has to be at the end.
    expect(request.body.messages.at(-1).content.at(-1).cache_control).toBeDefined();
  }
  const forms = new Set(archived.map(({ messages }) => JSON.stringify(messages[1].content)));
  expect(forms.size).toBeLessThanOrEqual(entries.length);

  const archive = world.last.messages[1].content.map(({ text }) => text).join("");
  expect(archive).toContain("notes-0.md");
  expect(archive).not.toContain("thinking-canary");
  expect(await world.recall(host, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(await world.recall(host, { action: "read", from: 1, to: 6 })).not.toContain("thinking-canary");
  expect(host.footers.at(-1)).toMatch(/^snapcompact: \d+ frames?, \d+k tokens$/);
});

test("a provider that bills frames at three times the estimate causes no compaction loop", async () => {
  const settings = { compaction: { keepRecentTokens: 6000 } };
  const world = await makeWorld({ window: WINDOW, settings, imageFactor: 3 });
  const host = await world.start();
  await host.setModel("mock/claude-opus-4-8");
  const turns = await grow(world, host, 4);

  expect(turns).toBeGreaterThan(8);
  expect(world.requests.filter(({ error }) => error)).toEqual([]);
  expect(world.compactions().at(-1).details.snapcompact.surcharge.factor).toBeGreaterThan(1.5);
  expect(world.last.tokens).toBeLessThan(0.75 * thresholdOf(WINDOW));
  expect(await host.command("/snapcompact")).toContain("as the provider bills");
});
