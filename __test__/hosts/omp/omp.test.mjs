import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ARCHIVE, expectFrames, expectText, occurrences, sideRequests, warnings } from "../drive/checks.mjs";
import { assistant, BURIED, history, logLines, RULE, toolTurn, user } from "../drive/history.mjs";
import { compacted, filesIn, hashes, makeWorld, write } from "../drive/world.mjs";
import { PACKAGE_DIR } from "../runtimes.mjs";

/** Small enough for OMP's five images, with little text beside them. */
const SMALL = history(120_000);

const chain = (...methodOrder) => ({ compaction: { methodOrder } });

async function addTurns(world, host) {
  world.provider.reply = () => logLines(900);
  for (const turn of [1, 2, 3]) await host.prompt(`Request ${turn}.`);
  world.provider.reply = () => "SUMMARY";
}

test("a small archive uses OMP's own replay, which outlasts the extension", async () => {
  const { world, host } = await compacted({ messages: SMALL });
  await host.prompt("Go on.");
  expectFrames(world.last);
  expect(world.compactions()[0].preserveData.snapcompact.frames).toHaveLength(world.last.images.length);
  await host.stop();

  for (const extension of [undefined, false]) {
    await world.print("Go on.", { extension });
    expect(world.last.messages[1]).toEqual(world.requests[0].messages[1]);
  }
  await world.print("Go on.", { model: "mock/plain" });
  expectText(world.last);
});

test("an archive with much text stays out of the session entry", async () => {
  const { world } = await compacted({ messages: history(900_000) });
  expect(world.compactions()[0].preserveData).toBeUndefined();
});

test("an archive of OMP's built-in is taken over, with what it had dropped", async () => {
  const { world, host } = await compacted({ messages: history(600_000), start: { extension: false } });
  await host.stop();
  const resumed = await world.start();

  expect(await world.recall(resumed, { action: "search", query: "buried-token" })).toContain(BURIED);
  expectFrames(world.last);
  expect(world.last.text).not.toContain("Resume prior conversation");
});

test("another method that the user chose runs, and gets the archive once", async () => {
  const { world, host } = await compacted({ messages: SMALL });
  await host.stop();
  world.configure(chain("soft"));
  const resumed = await world.start();
  expect(await resumed.command("/snapcompact")).toContain("snapcompact: cannot run, it is not in that list");
  await addTurns(world, resumed);
  await resumed.compact();

  expect(occurrences(sideRequests(world)[0].text, ARCHIVE)).toBe(1);
  expect(sideRequests(world)[0].text).toContain(RULE);
  expect(await world.recall(resumed, { action: "search", query: "buried-token" })).toContain(BURIED);
  expect(world.last.images).toEqual([]);
  expect(world.last.text).not.toContain(ARCHIVE);
});

test("with no method listed, nothing is compacted, and the status says why", async () => {
  const world = await makeWorld({ messages: SMALL, settings: chain() });
  const host = await world.start();
  await expect(host.compact()).rejects.toThrow();
  expect(world.compactions()).toEqual([]);
  expect(await host.command("/snapcompact")).toContain("snapcompact: cannot run, it is not in that list");
});

test("when a method fails, the next one gets the archive once too", async () => {
  const { world, host } = await compacted({ messages: SMALL });
  await host.stop();
  world.configure(chain("soft", "snapcompact"));
  const resumed = await world.start();
  await addTurns(world, resumed);
  world.provider.reply = ({ tools }) => (tools.length === 0 ? { status: 400, error: "No summaries." } : "OK");
  await resumed.compact();
  await resumed.prompt("Go on.");

  expect(sideRequests(world).length).toBeGreaterThan(0);
  expectFrames(world.last);
  expect(occurrences(world.last.text, ARCHIVE)).toBe(1);
  expect(occurrences(await world.recall(resumed, { action: "search", query: "buried-token" }), BURIED)).toBe(1);
});

test("OMP's handoff sees the frames", async () => {
  const { world, host } = await compacted();
  await addTurns(world, host);
  await host.send("handoff");
  expectFrames(world.last);
  expect(await world.recall(host, { action: "search", query: "buried-token" })).toContain(BURIED);
});

test("with blocked images, the snapcompact step archives as text", async () => {
  const { world, host } = await compacted({ settings: { images: { blockImages: true } } });
  await host.prompt("Go on.");
  expectText(world.last);
  expect(world.compactions()[0].summary).toContain("archived as text");
});

test("OMP's threshold settings size the archive", async () => {
  const { world, host } = await compacted({
    messages: history(900_000),
    settings: { compaction: { thresholdPercent: 50 } },
  });
  await host.prompt("Go on.");
  expect(world.last.tokens).toBeLessThan(70_000);
  expect(await host.command("/snapcompact")).toContain("100,000 threshold");
});

test("what /clear took away does not come back", async () => {
  const messages = [user("forget-me"), assistant("Yes."), { type: "reset_boundary" }, ...history(250_000)];
  const { world, host } = await compacted({ messages });
  expect(await world.recall(host, { action: "search", query: "forget-" })).not.toContain("forget-me");
  expectFrames(world.last);
});

const SECRETS = { file: "made-up-passphrase-4471", env: "made-up-env-value-9913", pattern: `AKIA${"Q7".repeat(8)}` };

async function withSecrets(values, { settings = { secrets: { enabled: true } }, extensionIn } = {}) {
  const all = Object.values(values).join(" ");
  const straddling = toolTurn("cut", `${"x".repeat(1190)}${values.file}${logLines(100)}`);
  const padding = [user("Pad."), assistant(logLines(200))];
  const early = [...padding, user(`Keys: ${all}`), ...toolTurn("env", all), ...straddling, assistant(`Saw ${all}`)];
  const world = await makeWorld({ messages: history(250_000, early), settings });
  write(join(world.agentDir, "secrets.yml"), [{ type: "plain", content: values.file }]);
  const start = { env: { SERVICE_TOKEN: values.env }, extension: extensionIn?.(world) };
  const host = await world.start(start);
  await host.compact();
  await host.prompt("Go on.");
  return { world, host, start };
}

async function expectMasked(world, host) {
  expectFrames(world.last);
  const [url] = (await host.command("/snapcompact view")).match(/file:\S+/);
  const page = readFileSync(new URL(url), "utf8");
  for (const { data } of world.last.images) expect(page.includes(data)).toBe(true);
  expect(page).toContain("Keys:");
  const recalled = await world.recall(host, { action: "search", query: "Keys:" });
  for (const secret of Object.values(SECRETS)) {
    for (const text of [page, recalled, world.last.text]) expect(text.includes(secret.slice(0, 10))).toBe(false);
  }
}

test("what OMP masks is in no frame, text, store or recall result", async () => {
  const { world, host } = await withSecrets(SECRETS);
  await expectMasked(world, host);
  expect(warnings(host).filter((notice) => !notice.includes("file:"))).toEqual([]);
  expect(filesIn(world.stores)).toEqual([]);
});

test("masking that is switched on later reaches an archive made before", async () => {
  const { world, host, start } = await withSecrets(SECRETS, { settings: {} });
  const unmasked = hashes(world.last);
  await host.stop();
  world.configure({ secrets: { enabled: true } });
  const resumed = await world.start(start);
  await resumed.prompt("Go on.");

  expect(hashes(world.last)).not.toEqual(unmasked);
  await expectMasked(world, resumed);
});

test("masking that is switched on in a running session applies at once", async () => {
  const messages = history(250_000, [user("Pad."), assistant(logLines(200)), user(`Keys: ${SECRETS.pattern}`)]);
  const world = await makeWorld({ messages });
  const source = `export default (api) => api.registerCommand("hide", {
    async handler(_, { ui }) { api.pi.settings.set("secrets.enabled", true); ui.notify("hidden"); } });`;
  const host = await world.start({ args: ["-e", write(join(world.root, "hide.mjs"), source)] });
  await host.prompt("Go on.");
  await host.command("/hide", /hidden/);
  await host.compact();
  await host.prompt("Go on.");
  await expectMasked(world, host);
});

test("frames that may hold thinking are not left to OMP's own replay", async () => {
  const settings = { snapcompact: { includeThinking: true } };
  const { world } = await compacted({ messages: SMALL, settings, start: { model: "responses/gpt-5.5" } });
  expect(world.compactions()[0].preserveData).toBeUndefined();
});

test("where OMP's masking rules cannot be loaded, nothing is drawn", async () => {
  const source = `import { createRequire } from "node:module";
    const { register } = createRequire(import.meta.url)(${JSON.stringify(join(PACKAGE_DIR, "dist", "hosts", "register.js"))});
    export default (api) => register(api, { secrets: () => Promise.reject(new Error("module moved")) });`;
  const { world, host } = await withSecrets(SECRETS, {
    extensionIn: ({ root }) => write(join(root, "entry.mjs"), source),
  });

  expectText(world.last);
  for (const secret of Object.values(SECRETS)) expect(world.last.text.includes(secret)).toBe(false);
  expect(await host.command("/snapcompact")).toMatch(/snapcompact: cannot run, .*module moved/);
});

test("without the addon, OMP's own drawing is given masked text", async () => {
  const { world } = await withSecrets(SECRETS, { extensionIn: (made) => made.packageWithoutAddon() });
  const { text } = world.compactions()[0].preserveData.snapcompact;

  expect(text).toContain("Keys:");
  for (const secret of Object.values(SECRETS)) expect(text.includes(secret)).toBe(false);
});
