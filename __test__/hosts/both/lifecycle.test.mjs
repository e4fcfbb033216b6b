import { copyFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ARCHIVE, expectFrames, expectText, sideRequests, thresholdOf, warnings } from "../drive/checks.mjs";
import { BURIED, history, logLines, RULE } from "../drive/history.mjs";
import { compacted, filesIn, HOST, hashes, makeWorld, write } from "../drive/world.mjs";

const archiveIn = (request) => JSON.stringify(request.messages[1].content);

async function addTurns(world, host, tag) {
  world.provider.reply = () => logLines(900, tag);
  for (const turn of [1, 2, 3]) await host.prompt(`Request ${tag}-${turn}.`);
  world.provider.reply = () => "OK";
}

test("a restart sends the same bytes, in print mode too", async () => {
  const { world, host } = await compacted();
  await host.prompt("Go on.");
  await host.stop();
  const { stdout, stderr } = await world.print("And again.");

  expect(stdout.trim()).toBe("OK");
  expect(stderr).not.toContain("snapcompact");
  expectFrames(world.last);
  expect(archiveIn(world.last)).toBe(archiveIn(world.requests[0]));
  expect(statSync(join(world.agentDir, "snapcompact", "key")).mode & 0o077).toBe(0);
  expect(filesIn(world.project)).toEqual([]);
});

test("a switch of model refits the archive: text only, half the window, and back", async () => {
  const { world, host } = await compacted({ messages: history(900_000) });
  await host.prompt("Go on.");
  await host.setModel("mock/plain");
  await host.prompt("Go on.");
  expectText(world.last);
  expect(world.last.tokens).toBeLessThan(0.66 * thresholdOf(200_000));

  await host.setModel("mock/claude-fable-5");
  await host.prompt("Go on.");
  expect(archiveIn(world.last)).toBe(archiveIn(world.requests[0]));

  await host.stop();
  world.provider.limits.window = 100_000;
  await (await world.start({ model: "mock/small" })).prompt("Go on.");
  expectFrames(world.last);
  expect(world.last.tokens).toBeLessThan(thresholdOf(100_000));
  expect(world.requests.filter(({ error }) => error)).toEqual([]);
});

test("blocked images get the text replay", async () => {
  const { world, host } = await compacted();
  await host.stop();
  world.configure({ images: { blockImages: true } });
  await (await world.start()).prompt("Go on.");

  expectText(world.last);
  expect(world.last.text).not.toContain("Image reading is disabled");
});

/** Starts a host that has `/go-to ID`. */
function startWithMover(world, summarize) {
  const source = `export default (api) => api.registerCommand("go-to", { async handler(id, context) {
    await context.navigateTree(id, { summarize: ${summarize} });
    context.ui.notify("moved");
  } });`;
  return world.start({ args: ["-e", write(join(world.root, "mover.mjs"), source)] });
}

test("a tree move with a summary keeps the archive, and adds the summary", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  const host = await startWithMover(world, true);
  await host.compact();
  await host.prompt("First branch.");
  const [first, leaf] = [world.last, world.entries().findLast(({ type }) => type === "message").id];
  await host.prompt("A detour.");
  world.provider.reply = () => "DETOUR SUMMARY";
  await host.command(`/go-to ${leaf}`, /moved/);
  await host.prompt("Back again.");

  expect(hashes(world.last)).toEqual(hashes(first));
  expect(world.last.text).toContain("DETOUR SUMMARY");
});

test("a tree move and a fork each get the archive of their own branch", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  const host = await startWithMover(world, false);
  await host.compact();
  await host.prompt("First branch.");
  const first = world.last;
  const leaf = world.entries().findLast(({ type }) => type === "message").id;
  await addTurns(world, host, "later");
  await host.compact();
  await host.prompt("Fork here.");
  const second = world.last;
  expect(archiveIn(second)).toContain("Request later-1.");

  const forkPoint = world.entries().findLast(({ message }) => message?.role === "user").id;
  await host.command(`/go-to ${leaf}`, /moved/);
  await host.prompt("Back again.");
  expect(archiveIn(world.last)).toBe(archiveIn(first));

  await host.send(HOST === "omp" ? "branch" : "fork", { entryId: forkPoint });
  await host.prompt("In the fork.");
  expect(hashes(world.last)).toEqual(hashes(second));

  rmSync(world.sessionFile);
  const { sessionFile } = await host.send("get_state");
  await host.stop();
  expect(readdirSync(world.stores)).toHaveLength(1);
  const resumed = await world.start({ session: sessionFile });
  expect(await world.recall(resumed, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect([...warnings(host), ...warnings(resumed)]).toEqual(["moved"]);
});

test("--no-session keeps everything in memory", async () => {
  const world = await makeWorld();
  const host = await world.start({ session: false });
  await host.prompt(RULE);
  for (const tag of ["one", "two"]) {
    await addTurns(world, host, tag);
    await host.compact();
  }
  expect(await world.recall(host, { action: "search", query: "one 899" })).toContain("one 899: checked");
  expectFrames(world.last);
  await host.stop();

  expect(filesIn(join(world.agentDir, "snapcompact"))).toEqual([]);
  expect(filesIn(world.env.TMPDIR).filter((file) => readFileSync(file).includes("one 899"))).toEqual([]);
});

test("a lost or altered archive is rebuilt from the session, and the user is told once", async () => {
  const { world, host } = await compacted();
  await host.prompt("Go on.");
  await host.stop();
  const [original] = world.requests;
  const edit = (from, to) => write(world.sessionFile, readFileSync(world.sessionFile, "utf8").replace(from, to));
  const damages = {
    "a changed checkpoint": () => edit(/("checkpoint":\{.*?"tokens":)/, "$11"),
    "a lost key": () => rmSync(join(world.agentDir, "snapcompact", "key")),
    "cut-off files": () => {
      for (const file of filesIn(world.stores)) if (!file.endsWith("session.json")) truncateSync(file, 100);
    },
    "a copied session": () => {
      const copy = join(dirname(world.sessionFile), "copy.jsonl");
      copyFileSync(world.sessionFile, copy);
      world.sessionFile = copy;
    },
    "a checkpoint of a later version": () => {
      rmSync(world.stores, { recursive: true });
      edit(/("checkpoint":\{.*?"version":)\d+/, "$199");
    },
  };
  for (const [name, damage] of Object.entries(damages)) {
    damage();
    const { stderr } = await world.print("Go on.");
    expect(stderr.match(/^snapcompact: .*/gm), name).toEqual([expect.stringContaining("rebuilt from this session's")]);
    expect(archiveIn(world.last) === archiveIn(original), name).toBe(true);
  }
  const resumed = await world.start();
  await addTurns(world, resumed, "later");
  await resumed.compact();
  expect(await world.recall(resumed, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(warnings(resumed)).toEqual([]);
});

test("where the store cannot be written, archives stay in memory", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  write(join(world.agentDir, "snapcompact", "sessions"), "a file where the folder belongs");
  const host = await world.start();
  await host.compact();
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(warnings(host)).toEqual([expect.stringContaining("Archives stay in memory")]);
  await host.stop();
  await world.print("Go on.");
  expectFrames(world.last);
});

test("without its addon the host starts, compacts in its own way, and says how to fix it", async () => {
  const world = await makeWorld({ messages: history(250_000) });
  const host = await world.start({ extension: world.packageWithoutAddon() });
  await host.compact();
  await host.prompt("Go on.");

  expect(await host.answer()).toBe("OK");
  expect(host.notices).toEqual([expect.stringMatching(/No native addon.*Install snapcompact again/)]);
  expect(world.compactions()).toHaveLength(1);
  expect(world.last.text).not.toContain(ARCHIVE);
});

test.runIf(HOST === "pi")("when the addon goes missing, the next summary still gets the user's messages", async () => {
  const messages = history(900_000);
  const { world, host } = await compacted({ messages });
  await host.stop();
  const resumed = await world.start({ extension: world.packageWithoutAddon() });
  world.provider.reply = () => logLines(900);
  for (const prompt of ["One.", "Two."]) await resumed.prompt(prompt);
  expect(world.last.text).toContain(RULE);
  await resumed.compact();

  const given = sideRequests(world)
    .map(({ text }) => text)
    .join();
  for (const { content } of messages.filter(({ role }) => role === "user")) expect(given).toContain(content[0].text);
});

test("a copy that was cut down to its compaction keeps the digest", async () => {
  const { world, host } = await compacted();
  await host.stop();
  const entries = world.entries();
  const from = entries.findIndex(({ id }) => id === world.compactions()[0].firstKeptEntryId);
  const kept = [
    entries.find(({ type }) => type === "session"),
    { ...entries[from], parentId: null },
    ...entries.slice(from + 1),
  ];
  const session = write(join(world.root, "cut.jsonl"), kept.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  await world.print("Go on.", { session, model: "mock/plain" });

  expect(world.last.text).toContain(RULE);
});
