/** What happens to an archive later in a session's life, in the headless profile under `driver.mjs`. */
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { install, OTHER_VISION, TEXT_ONLY, VISION } from "./harness.mjs";
import {
  archiveOf,
  compactedSession,
  isCompacted,
  isCompactionCall,
  NOTE,
  needle,
  prose,
  RULE,
  readStep,
  readUntilCompacted,
  recallNeedle,
  script,
} from "./work.mjs";

const headless = install("headless");
const COMPLETED = { kind: "completed" };

/** Sends one prompt that must succeed, and gives the request that was answered. */
async function say(host, { call }, ...prompt) {
  script(host, []);
  expect(await call("prompt", ...prompt)).toEqual(COMPLETED);
  return host.provider.requests.at(-1);
}

async function restart(host, dsh, between = () => {}, choices = {}) {
  await dsh.stop();
  between();
  const resumed = await host.open();
  await resumed.call("resume", dsh.id, choices);
  return resumed;
}

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

const screenshot = (size) => PNG.sync.write(new PNG({ width: size, height: size }));

test("a resume sends the same archive, and recall still works", async () => {
  const host = await headless();
  const first = await compactedSession(host);
  const before = await say(host, first, "Go on.");
  const dsh = await restart(host, first);
  expect(archiveOf(await say(host, dsh, "And again."))).toBe(archiveOf(before));
  expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));
});

test("recall reaches a parent's archive, but not one made after the fork or by another session", async () => {
  const host = await headless();
  const dsh = await host.open();
  await dsh.call("start");
  await say(host, dsh, "Hello.");
  const early = (await dsh.call("events")).length;
  script(host, readUntilCompacted(host, 1));
  await dsh.call("prompt", RULE);

  await dsh.call("fork");
  expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));
  await dsh.call("fork", early);
  expect(await recallNeedle(host, dsh, 0)).toMatch(/Nothing is archived/);
  await dsh.call("start");
  expect(await recallNeedle(host, dsh, 0)).toMatch(/Nothing is archived/);
});

test("a cancel stops the chain, commits nothing and leaves nothing to recall", async () => {
  const host = await headless({ model: TEXT_ONLY });
  const dsh = await host.open();
  await dsh.call("start");
  script(host, readUntilCompacted(host, 1));
  const { reply } = host.provider;
  host.provider.reply = (request) =>
    isCompactionCall(request) ? new Promise(() => dsh.call("cancel")) : reply(request);
  await dsh.call("prompt", RULE);
  expect(isCompactionCall(host.provider.requests.at(-1))).toBe(true);
  expect(host.provider.requests.filter(isCompactionCall)).toHaveLength(1);
  const types = (await dsh.call("events")).map(({ type }) => type);
  expect(types).toContain("compaction/end");
  expect(types).not.toContain("compaction/summary");

  // The cancelled handoff had written its archive to the store.
  await dsh.call("configure", { thresholdRatio: 1 });
  expect(await recallNeedle(host, dsh, 0)).toMatch(/Nothing is archived/);
  await dsh.call("configure", {});
  expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));
});

describe("a switch of model", () => {
  test("to a text-only one gets the archive as text at once, and frames come back later", async () => {
    const host = await headless();
    const dsh = await compactedSession(host);
    await dsh.call("select", TEXT_ONLY);
    const request = await say(host, dsh, "Go on.");
    expect(request).toMatchObject({ model: TEXT_ONLY, images: [] });
    expect(archiveOf(request)).toContain(RULE);
    expect(archiveOf(request)).toMatch(/Reading part \d+/);
    expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));

    await dsh.call("select", VISION);
    expect(await dsh.call("command", "/compact")).toMatchObject({ kind: "success" });
    expect((await say(host, dsh, "Go on.")).images.length).toBeGreaterThan(0);
    expect((await recallNeedle(host, dsh, 1)).split(needle(1))).toHaveLength(2);
  });

  test("to a text-only one works even when the store is out of reach", async () => {
    const host = await headless();
    const block = () => {
      rmSync(join(host.home, "snapcompact"), { recursive: true });
      writeFileSync(join(host.home, "snapcompact"), "");
    };
    const dsh = await restart(host, await compactedSession(host), block, { model: TEXT_ONLY });
    expect(archiveOf(await say(host, dsh, "Go on."))).toContain("cannot be shown");
  });

  test("to another reader gets frames that it does not scale", async () => {
    const host = await headless();
    const dsh = await compactedSession(host);
    await dsh.call("select", OTHER_VISION);
    const { images } = await say(host, dsh, "Go on.");
    expect(new Set(images.map(({ scale }) => scale))).toEqual(new Set([1]));
  });
});

describe("a provider", () => {
  test("that rejects the frames gets text", async () => {
    const host = await headless();
    const dsh = await compactedSession(host);
    host.provider.limits.maxImages = 0;
    expect(archiveOf(await say(host, dsh, "Go on."))).toContain(RULE);
    expect(host.provider.requests.slice(-2).map(({ status }) => status)).toEqual([400, 200]);
    expect((await dsh.call("command", "/snapcompact")).text).toMatch(/turned into text.*INVALID_REQUEST/);
  });

  test.for([
    [404, "No endpoints found that support image input"],
    [422, "Failed to deserialize the JSON body"],
  ])("that answers frames with %i gets text", async ([status, error]) => {
    const host = await headless();
    const dsh = await compactedSession(host);
    host.provider.reply = ({ images }) => (images.length > 0 ? { status, error } : "Done.");
    expect(await dsh.call("prompt", "Go on.")).toEqual(COMPLETED);
    expect(archiveOf(host.provider.requests.at(-1))).toContain(RULE);
  });

  test.for([
    [20_000, "completed"],
    [100, "error"],
  ])("whose real window is %i tokens ends the turn as %s, in a few requests", async ([window, kind]) => {
    const host = await headless();
    const dsh = await compactedSession(host);
    host.provider.requests.length = 0;
    host.provider.reply = ({ tokens }) =>
      tokens > window ? { status: 400, error: "This model's maximum context length was exceeded." } : "Done.";
    expect(await dsh.call("prompt", "Go on.")).toMatchObject({ kind });
    expect(host.provider.requests.length).toBeLessThan(10);
    expect(archiveOf(host.provider.requests.at(-1))).toContain(RULE);
  });
});

describe("a session copied", () => {
  test.for([
    ["without the store", (home) => rmSync(join(home, "snapcompact"), { recursive: true })],
    ["without the key", (home) => rmSync(join(home, "snapcompact/store/key"))],
  ])("%s is archived again from its log", async ([, lose]) => {
    const host = await headless();
    const first = await compactedSession(host);
    const before = await recallNeedle(host, first, 1);
    const dsh = await restart(host, first, () => lose(host.home));
    expect(await recallNeedle(host, dsh, 1)).toBe(before);
    await dsh.call("command", "/compact");
    expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));
  });

  test.for([
    ["without its attachments", rmSync, true],
    ["with damaged attachments", (file) => writeFileSync(file, "x"), false],
  ])("%s goes on", async ([, damage, redrawn]) => {
    const host = await headless();
    const dsh = await restart(host, await compactedSession(host), () => {
      for (const file of filesIn(join(host.home, "attachments"))) damage(file);
    });
    const request = await say(host, dsh, "Go on.");
    expect(request.images.length > 0).toBe(redrawn);
    expect(archiveOf(request)).toContain(RULE);
  });
});

test("turns that DSH summarised before the plugin came are archived too", async () => {
  const host = await headless();
  const patch = join(host.home, "profiles/headless/cordis.patch.yml");
  writeFileSync(patch, "[{ id: snapcompact, disabled: true }, { id: compaction-basic, disabled: false }]");
  const dsh = await restart(host, await compactedSession(host), () => writeFileSync(patch, "[]"));
  expect(await recallNeedle(host, dsh, 0)).toMatch(/Nothing is archived/);
  await dsh.call("command", "/compact");
  expect(await recallNeedle(host, dsh, 0)).toContain(needle(0));
});

test("frames, a summary and frames again hold each turn once", async () => {
  const host = await headless();
  const dsh = await compactedSession(host);
  for (const [method, file] of [
    ["handoff", 100],
    ["snapcompact", 200],
  ]) {
    await dsh.call("configure", { methodOrder: [method] });
    script(host, [readStep(host.cwd, file)]);
    await dsh.call("prompt", "One more.");
    await dsh.call("command", "/compact");
    const request = await say(host, dsh, "Go on.");
    expect(request.text.includes(NOTE)).toBe(method === "handoff");
    expect(request.images.length > 0).toBe(method === "snapcompact");
  }
  for (const file of [0, 100, 200]) expect((await recallNeedle(host, dsh, file)).split(needle(file))).toHaveLength(2);
});

test("the user's screenshots push frames out, never the other way", async () => {
  const host = await headless({ settings: { routes: { "deepseek-official": { maxImages: 4 } } } });
  host.provider.limits.maxImages = 4;
  const dsh = await compactedSession(host);
  const { images } = await say(host, dsh, "See these.", [101, 102, 103].map(screenshot));
  expect(images.slice(-3).map(({ width }) => width)).toEqual([101, 102, 103]);
  expect(host.provider.requests.filter(({ status }) => status !== 200)).toEqual([]);

  // Given room, the newest of them outlives its turn.
  host.provider.limits.maxImages = 100;
  await dsh.call("configure", {});
  await dsh.call("command", "/compact");
  expect((await say(host, dsh, "Go on.")).images.map(({ width }) => width)).toContain(103);
});

describe("a small source", () => {
  test.for([
    [60_000, {}, 40, false],
    [60_000, {}, 300, true],
    [1_000_000, {}, 300, false],
    [1_000_000, { minSourceTokens: 0 }, 300, true],
  ])("in a window of %i with %j and %i lines is compacted: %s", async ([window, settings, lines, compacted]) => {
    const host = await headless({ window, settings });
    const dsh = await host.open();
    await dsh.call("start");
    script(host, [prose(0, lines).join("\n")]);
    await dsh.call("prompt", "Write.");
    await say(host, dsh, "Thanks.");
    expect(await dsh.call("command", "/compact")).toMatchObject({ kind: "success" });
    expect(isCompacted(await say(host, dsh, "Go on."))).toBe(compacted);
  });

  test("under pressure starts no compaction", async () => {
    const host = await headless({ window: 11_000, settings: { retainTokens: 0 } });
    const dsh = await host.open();
    await dsh.call("start");
    for (let turn = 0; turn < 3; turn++) expect((await say(host, dsh, "Hi.")).tokens).toBeGreaterThan(0.8 * 11_000);
    expect((await dsh.call("events")).map(({ type }) => type)).not.toContain("compaction/start");
  });
});
