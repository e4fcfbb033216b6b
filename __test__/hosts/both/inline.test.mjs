import { join } from "node:path";
import { expect, test } from "vitest";
import { assistant, logLines, toolTurn, user } from "../drive/history.mjs";
import { hashes, makeWorld, write } from "../drive/world.mjs";

const RULES = logLines(200, "house rule");
const messages = [
  user("Read the logs."),
  ...toolTurn("old", logLines(200, "older")),
  ...toolTurn("short", logLines(5, "short")),
  ...toolTurn("new", logLines(200, "newest")),
  assistant("Read."),
];

async function ask(snapcompact, start) {
  const world = await makeWorld({ messages, settings: { snapcompact } });
  write(join(world.project, "AGENTS.md"), RULES);
  const host = await world.start(start);
  await host.prompt("Go on.");
  return { world, host };
}

const systemOf = (request) => JSON.stringify(request.messages.filter(({ role }) => /system|developer/.test(role)));

test("by default nothing is drawn inline", async () => {
  const { world } = await ask({});
  expect(world.last.images).toEqual([]);
  expect(systemOf(world.last)).toContain("house rule 199");
});

test("toolResults draws the large, older results, with the same bytes each time", async () => {
  const { world, host } = await ask({ toolResults: true });
  const [first] = world.requests;
  expect(first.images.length).toBeGreaterThan(0);
  expect(first.text).not.toContain("older 100:");
  for (const kept of ["short 4:", "newest 100:"]) expect(first.text).toContain(kept);

  await host.prompt("And again.");
  expect(hashes(world.last).slice(0, first.images.length)).toEqual(hashes(first));
  expect(world.last.tokens).toBeLessThan(first.tokens);
  expect(world.last.body.messages.at(-1).content.at(-1).cache_control).toBeDefined();
  expect(JSON.stringify(world.entries())).toContain("older 100:");
});

test("agents-md draws the context files and leaves the rest of the prompt, on each wire format", async () => {
  const { world, host } = await ask({ systemPrompt: "agents-md" });
  for (const route of ["chat/claude-fable-5", "responses/claude-fable-5"]) {
    await host.setModel(route);
    await host.prompt("Go on.");
  }
  for (const request of world.requests) {
    expect(request.images.length).toBeGreaterThan(0);
    expect(hashes(request)).toEqual(hashes(world.last));
    expect(request.text).not.toContain("house rule 100:");
    expect(systemOf(request).length).toBeGreaterThan(1500);
  }
});

test("all draws the prompt but for its changing parts", async () => {
  const [{ world: files }, { world: all }] = [
    await ask({ systemPrompt: "agents-md" }),
    await ask({ systemPrompt: "all" }),
  ];
  expect(systemOf(all.last).length).toBeLessThan(systemOf(files.last).length - 1000);
  expect(all.last.tokens).toBeLessThan(files.last.tokens);

  await (await all.start({ model: "chat/claude-fable-5" })).prompt("Go on.");
  expect(hashes(all.last)).toEqual(hashes(all.requests[0]));
});

test("nothing is drawn where it would cost more, or past the image budget", async () => {
  const { world, host } = await ask({
    systemPrompt: "agents-md",
    toolResults: true,
    routes: { mock: { maxImages: 1 }, chat: { frameTokens: 30_000 } },
  });
  expect(world.last.images).toHaveLength(1);
  for (const route of ["chat/gpt-5.5", "mock/plain"]) {
    await host.setModel(route);
    await host.prompt("Go on.");
    expect(world.last.images).toEqual([]);
    for (const kept of ["house rule 100:", "older 100:"]) expect(world.last.text).toContain(kept);
  }
});
