/** The headless CLI as users run it: one task, with nothing loaded but the packed plugin. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE_DIR } from "../runtimes.mjs";
import { install, TEXT_ONLY, WINDOW } from "./harness.mjs";
import {
  archiveOf,
  isCompacted,
  isCompactionCall,
  lastResult,
  lastText,
  NOTE,
  needle,
  RULE,
  readUntilCompacted,
  script,
  searchStep,
  THOUGHT,
} from "./work.mjs";

const headless = install("headless");

/** Runs a task through `count` compactions. It ends by recalling a line that DSH's pruner cut from the first file. */
async function work(host, count = 1) {
  script(
    host,
    (function* () {
      yield* readUntilCompacted(host, count);
      yield searchStep(needle(0).slice(0, 13));
    })(),
  );
  expect(await host.run(`${RULE} Read all the logs.`)).toEqual({ code: 0, stdout: "Done.\n", stderr: "" });
  const { requests } = host.provider;
  expect(requests.filter(({ status }) => status !== 200)).toEqual([]);
  const calls = requests.filter(isCompactionCall);
  const compacted = requests.filter((request) => isCompacted(request) && !calls.includes(request));
  return { calls, compacted, recalled: lastResult(requests.at(-1)) };
}

test("installing it brings none of DSH's packages", async () => {
  const { home } = await headless();
  expect(readdirSync(join(home, "profiles/headless/node_modules"))).not.toContain("@deepseek-ai");
  const { dependencies, peerDependencies, peerDependenciesMeta } = JSON.parse(
    readFileSync(join(PACKAGE_DIR, "package.json")),
  );
  const required = Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !peerDependenciesMeta[name]?.optional,
  );
  expect(required.filter((name) => name.startsWith("@deepseek-ai/"))).toEqual([]);
});

test("three compactions print frames with no model call, and recall finds what DSH pruned", async () => {
  const { calls, compacted, recalled } = await work(await headless(), 3);
  expect(calls).toEqual([]);
  expect(recalled).toContain(needle(0));
  const firsts = compacted.filter((request, i) => i === 0 || archiveOf(request) !== archiveOf(compacted[i - 1]));
  expect(firsts.length).toBeGreaterThanOrEqual(3);
  for (const request of firsts) expect(request.tokens).toBeLessThan(0.7 * 0.8 * WINDOW);
  for (const request of compacted) {
    expect(request.images.length).toBeGreaterThan(0);
    expect(request.images.map(({ png, scale }) => [png, scale])).toEqual(request.images.map(() => [true, 1]));
    expect(archiveOf(request)).toContain(RULE);
    expect(archiveOf(request)).not.toContain(THOUGHT);
    expect(request.text).not.toContain("signature");
  }
});

describe("a text-only route", () => {
  test("gets a handoff note, written from the archive", async () => {
    const { calls, compacted, recalled } = await work(await headless({ model: TEXT_ONLY }), 1);
    expect(calls).toHaveLength(1);
    expect(calls[0].text).toContain(RULE);
    expect(calls[0].text).not.toContain(THOUGHT);
    expect(compacted[0].text).toContain(NOTE);
    expect(recalled).toContain(needle(0));
  });

  test("gets shake when the handoff call fails", async () => {
    const host = await headless({ model: TEXT_ONLY });
    script(host, readUntilCompacted(host, 3));
    const { reply } = host.provider;
    host.provider.reply = (request) => (isCompactionCall(request) ? { status: 400, error: "No." } : reply(request));
    expect((await host.run(RULE)).code).toBe(0);
    const last = host.provider.requests.at(-1);
    expect(archiveOf(last)).toContain("<archived-history");
    expect(archiveOf(last)).toContain(RULE);
    expect(last.images).toEqual([]);
  });
});

test("soft gives DSH's summariser the archive, and leaves it for recall", async () => {
  const { calls, recalled } = await work(await headless({ settings: { methodOrder: ["soft"] } }));
  expect(calls.map(lastText)).toEqual([expect.stringContaining("compaction engine")]);
  expect(calls[0].text).toContain(RULE);
  expect(recalled).toContain(needle(0));
});

test("drawing that passes its deadline gives way to the next method", async () => {
  const { compacted } = await work(await headless({ settings: { renderTimeoutMs: 1 } }));
  expect(compacted[0].text).toContain(NOTE);
});

test("frames keep within the limits of DSH's attachments", async () => {
  const config = { maxImageDimension: 700, maxImagesPerMessage: 2 };
  const { compacted } = await work(await headless({ patch: [{ id: "attachment-local", config }] }));
  const { images } = compacted[0];
  expect(images).toHaveLength(2);
  for (const { width, height } of images) expect(Math.max(width, height)).toBeLessThanOrEqual(700);
});

test("a route's frame price keeps a costly route under the threshold", async () => {
  const host = await headless({ settings: { routes: { "deepseek-official": { frameTokens: 2000 } } } });
  host.provider.limits.imageFactor = 2;
  const { compacted } = await work(host);
  expect(compacted[0].images.length).toBeGreaterThan(0);
  // At the usual price the same room holds twice the frames.
  expect(compacted[0].images.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThan(8000);
  expect(compacted[0].tokens).toBeLessThan(0.7 * 0.8 * WINDOW);
});

test("the documented settings cap the frames and the archive", async () => {
  const manual = readFileSync(join(PACKAGE_DIR, "docs/dsh.md"), "utf8");
  const [settings, patch] = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  const host = await headless({ settings });
  writeFileSync(join(host.home, "profiles/headless/cordis.patch.yml"), patch);
  const { calls, compacted } = await work(host, 2);
  expect(calls).toEqual([]);
  for (const { images } of compacted) {
    expect(images.length).toBeLessThanOrEqual(6);
    expect(images[0].width).toBeLessThanOrEqual(1024);
  }
  expect(Math.max(...host.provider.requests.map(({ tokens }) => tokens))).toBeLessThan(0.75 * WINDOW);
});

describe("DSH's summariser keeps the session going", () => {
  test.for([
    [
      "without the addon",
      (home, path = join(home, "profiles/headless/node_modules/snapcompact")) => {
        for (const file of readdirSync(path)) if (file.endsWith(".node")) rmSync(join(path, file));
      },
    ],
    ["when the store cannot be written", (home) => writeFileSync(join(home, "snapcompact"), "")],
  ])("%s", async ([, damage]) => {
    const host = await headless();
    damage(host.home);
    expect((await work(host)).compacted[0].text).toContain(NOTE);
  });
});

describe("settings that cannot work stop DSH before any request", () => {
  test.for([
    [{ thresholdRatio: 0.5, retainRatio: 0.45 }, /0\.5 minus retainRatio 0\.45 .*10%.*retainRatio to 0\.4.*to 0\.55/],
    [{ retainTokens: 45_000 }, /0\.8 minus retainTokens 45000 in a window of 60000.*retainTokens to 42000/],
    [{ retainRatio: 0.1, retainTokens: 5000 }, /retainRatio \(0\.1\) or retainTokens \(5000\), not both/],
    [{ thresholdRatio: 0.1, minHeadroomRatio: 0 }, /thresholdRatio \(0\.1\) must be above retainRatio/],
    [{ methodOrder: ["draw"] }, /methodOrder/],
    [{ maxFrame: 3 }, /unknown setting maxFrame/],
    [{ shape: "tiny" }, /shape = "tiny"/],
    [{ frameSize: 3 }, /frameSize/],
    [{ routes: { mine: { price: 3 } } }, /routes\.mine\.price/],
  ])("%j", async ([settings, message]) => {
    const host = await headless({ settings });
    expect(await host.run("Hello.")).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(host.provider.requests).toEqual([]);
  });

  test.for([
    { thresholdRatio: 0.3, retainRatio: 0.2 },
    { retainTokens: 45_000, minHeadroomRatio: 0 },
  ])("but not %j", async (settings) => {
    expect((await (await headless({ settings })).run("Hello.")).code).toBe(0);
  });
});
