import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { expectFrames, expectText, thresholdOf, warnings } from "../drive/checks.mjs";
import { assistant, history, logLines, RULE, screenshot, user } from "../drive/history.mjs";
import { compacted, filesIn, makeWorld, write } from "../drive/world.mjs";
import { NODE, PACKAGE_DIR } from "../runtimes.mjs";

const refuseImages = ({ images }) => (images.length > 0 ? { status: 400, error: "No images here" } : "OK");

test("on Bun, Pi is still taken for Pi", async () => {
  const { world, host } = await compacted({ host: "pi-bun" });
  await host.prompt("Go on.");
  expectFrames(world.last);
  expect(await host.command("/snapcompact")).toContain("soft: can run");
});

test("0.84 retries with text, and reads blockImages from its file", async () => {
  const { world, host } = await compacted({ host: "pi-0.84", reply: refuseImages });
  await host.prompt("Go on.");
  expectText(world.last);
  expect(await host.answer()).toBe("OK");
  await host.stop();

  world.configure({ images: { blockImages: true } });
  const sent = world.requests.length;
  await world.print("Go on.");
  expect(world.requests).toHaveLength(sent + 1);
  expectText(world.last);
});

test("print mode waits for the retry", async () => {
  const { world, host } = await compacted({ reply: refuseImages });
  await host.stop();
  expect((await world.print("Go on.")).stdout.trim()).toBe("OK");
  expectText(world.last);
});

test("a program that embeds Pi needs no session_start", async () => {
  const { world, host } = await compacted();
  await host.stop();
  const script = write(
    join(world.root, "embed.mjs"),
    `import * as pi from ${JSON.stringify(pathToFileURL(join(world.profile.root, "dist", "index.js")))};
    const resourceLoader = new pi.DefaultResourceLoader({
      cwd: process.cwd(), agentDir: pi.getAgentDir(), additionalExtensionPaths: [process.argv[2]],
    });
    await resourceLoader.reload();
    const { session } = await pi.createAgentSession({ resourceLoader, sessionManager: pi.SessionManager.open(process.argv[3]) });
    await session.prompt("Go on.");
    session.dispose();`,
  );
  await world.run([NODE, script, PACKAGE_DIR, world.sessionFile]);
  expectFrames(world.last);
});

test("a later change of the system prompt leaves the cached prefix alone", async () => {
  const world = await makeWorld({
    messages: history(250_000),
    modelFields: { compat: { supportsMidConvoSystemMessages: true } },
  });
  const changer = write(
    join(world.root, "changer.mjs"),
    `export default (api) => api.on("before_agent_start", ({ prompt, systemPromptOptions }) => {
      systemPromptOptions.sections.mood = "mood for " + prompt;
    });`,
  );
  const host = await world.start({ model: "responses/claude-fable-5", args: ["-e", changer] });
  await host.prompt("zero");
  await host.compact();
  for (const prompt of ["one", "two"]) await host.prompt(prompt);
  const [one, two] = world.requests.slice(-2);

  expectFrames(two);
  expect(two.text).toContain("mood for two");
  expect(two.messages.slice(0, one.messages.length)).toEqual(one.messages);
});

test("the limits that a model declares are obeyed", async () => {
  const inputLimits = { maxRequestBytes: 600_000, images: { maxPerRequest: 4 } };
  const { world, host } = await compacted({
    messages: history(2_000_000),
    modelFields: { inputLimits },
    maxBytes: 600_000,
    maxImages: 4,
  });
  await host.prompt("Go on.");
  expectFrames(world.last);
  await host.prompt("Look.", [screenshot(400, 300, 100)]);
  expect(world.requests.map(({ error }) => error)).toEqual([undefined, undefined]);
});

test("beside a very wide picture, frames stay under Claude's stricter rule for many images", async () => {
  const settings = { images: { autoResize: false }, snapcompact: { routes: { mock: { maxImages: 100 } } } };
  const { world, host } = await compacted({ messages: history(1_500_000), settings });
  await host.prompt("Go on.");
  expect(world.last.images.length).toBeGreaterThan(20);
  await host.prompt("Look.", [screenshot(2500, 200)]);

  expect(world.requests.map(({ error }) => error)).toEqual([undefined, undefined]);
  expect(world.last.images).toHaveLength(20);
});

test("what was edited out of the context, before or after compaction, stays out", async () => {
  const edit = (targetId) => ({ type: "context_edit", targetId, replacement: { content: "[removed]" } });
  const hidden = {
    role: "bashExecution",
    command: "echo private-3",
    output: "private-3",
    exitCode: 0,
    excludeFromContext: true,
  };
  const early = [user("private-1"), assistant("Yes."), user("private-2"), assistant("Yes."), hidden, edit("00000004")];
  const { world, host } = await compacted({ messages: history(250_000, early) });
  const found = async (running) =>
    (await world.recall(running, { action: "search", query: "rivate-" })).match(/private-\d/g);
  expect(await found(host)).toEqual(["private-2"]);
  await host.stop();

  const { id, timestamp } = world.entries().at(-1);
  appendFileSync(
    world.sessionFile,
    `${JSON.stringify({ ...edit("00000006"), id: "late", parentId: id, timestamp })}\n`,
  );
  expect(await found(await world.start())).toBeNull();
  expect(world.last.messages[1].content.map(({ text }) => text).join()).not.toContain("private-");
});

test("a project that is not trusted has no say, and a settings file may have a byte order mark", async () => {
  const world = await makeWorld({ messages: history(250_000), settings: { snapcompact: { maxFrames: 2 } } });
  const file = join(world.agentDir, "settings.json");
  write(file, `\ufeff${readFileSync(file, "utf8")}\r\n`);
  world.configureProject({ snapcompact: { enabled: false } });
  const host = await world.start({ args: ["--no-approve"] });
  await host.compact();
  await host.prompt("Go on.");

  expect(world.last.images).toHaveLength(2);
  expect(world.last.text).toContain(RULE);
  expect(warnings(host)).toEqual([]);
});

test("/reload loses no archive that is kept in memory", async () => {
  const world = await makeWorld({ reply: () => logLines(900) });
  const reloader = write(
    join(world.root, "reloader.mjs"),
    `export default (api) => api.registerCommand("again", { handler: (_args, context) => context.reload() });`,
  );
  const host = await world.start({ session: false, args: ["-e", reloader] });
  for (const prompt of [RULE, "Two.", "Three."]) await host.prompt(prompt);
  await host.compact();
  await host.send("prompt", { message: "/again" });
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(warnings(host)).toEqual([]);
});

test("over 50 compactions the archive levels off, the store grows with new text only, and half the window fits", async () => {
  const settings = { compaction: { keepRecentTokens: 1000 } };
  const world = await makeWorld({
    window: 100_000,
    settings,
    reply: () => logLines(400, `turn${world.requests.length}`),
  });
  const host = await world.start();
  await host.prompt(RULE);
  for (let pass = 0; pass < 50; pass++) {
    await host.prompt(`Step ${pass}.`);
    await host.compact();
  }
  await host.stop();
  const size = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0);

  expect(world.compactions().filter(({ summary }) => summary.startsWith("[snapcompact]"))).toHaveLength(50);
  expect(Math.max(...world.requests.map(({ tokens }) => tokens))).toBeLessThan(0.66 * thresholdOf(100_000));
  expect(size(filesIn(world.stores))).toBeLessThan(size([world.sessionFile]) + 1_500_000);

  world.provider.limits.window = 50_000;
  await world.print("Go on.", { model: "mock/small" });
  expectFrames(world.last);
});
