/** The web profile's server side, where a session opts in by its agent preset. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install, TEXT_ONLY } from "./harness.mjs";
import { compactedSession, lastResult, lastText, NOTE, needle, prose, RULE, recallNeedle, script } from "./work.mjs";

const web = install("web");

test.for(["standard", "code", "cordis"])("the twin of %s differs by the recall tool alone", async (preset) => {
  const host = await web();
  // One DSH process can mount its Cordis tools only once, so each preset gets its own.
  const ask = async (id) => {
    const { call, stop } = await host.open();
    await call("start", { preset: id });
    await call("prompt", "Hello.");
    await stop();
    return host.provider.requests.at(-1);
  };
  const [original, twin] = [await ask(preset), await ask(`snapcompact-${preset}`)];
  expect(JSON.stringify(original.body)).not.toContain("snapcompact_recall");
  expect(JSON.stringify(twin.body)).toContain("snapcompact_recall");
  expect(twin.tools.filter((name) => name !== "snapcompact_recall")).toEqual(original.tools);
  expect(lastText(twin)).toBe(lastText(original));
});

test("a twin compacts to frames under the shared settings, and DSH's own preset is left alone", async () => {
  const host = await web({ settings: { maxFrames: 2 } });
  const twin = await compactedSession(host, { preset: "snapcompact-standard" });
  expect(host.provider.requests.at(-1).images).toHaveLength(2);
  expect(await recallNeedle(host, twin, 0)).toContain(needle(0));
  await twin.stop();

  await compactedSession(host, { preset: "standard" });
  expect(host.provider.requests.at(-1)).toMatchObject({ images: [], text: expect.stringContaining(NOTE) });
});

test("in PTC mode a program can call recall", async () => {
  const host = await web();
  const { call } = await host.open();
  await call("start", { preset: "snapcompact-standard" });
  await call("start", { preset: "snapcompact-code" });
  script(host, [prose(0, 300).with(150, needle(0)).join("\n")]);
  await call("prompt", RULE);
  await call("prompt", "Thanks.");
  await call("command", "/compact");
  const code = 'return await tools.snapcompact_recall({ action: "search", query: "needle" })';
  script(host, [{ tool: "run_code", args: { code, description: "Search the archive" } }]);
  await call("prompt", "Look it up.");
  expect(lastResult(host.provider.requests.at(-1))).toContain(needle(0));
});

test("the model picker takes a text-only model after /snapcompact text", async () => {
  const host = await web();
  const { call, id } = await compactedSession(host, { preset: "snapcompact-standard" });
  const pick = () =>
    call("api", "sessions", "selectModel", { sessionId: id, provider: "deepseek-official", model: TEXT_ONLY });
  expect(await pick()).toMatchObject({ ok: false });
  expect(await call("command", "/snapcompact text")).toMatchObject({ kind: "success" });
  expect(await pick()).toMatchObject({ ok: true });
  expect(await call("api", "sessions", "history", { sessionId: id })).toMatchObject({ ok: true });
});

test("a stale twin is rewritten, unless the user has taken it over", async () => {
  const host = await web();
  const boot = async () => (await host.open()).stop();
  await boot();
  const root = join(host.home, ".agent-presets");
  expect(readdirSync(root)).toEqual(["snapcompact-code", "snapcompact-cordis", "snapcompact-standard"]);
  const [stale, adopted] = ["code", "standard"].map((id) => join(root, `snapcompact-${id}/agent.cordis.yml`));
  const fresh = readFileSync(stale, "utf8");
  writeFileSync(stale, `${fresh}# from an older DSH\n`);
  writeFileSync(adopted, "[]\n");
  await boot();
  expect([stale, adopted].map((file) => readFileSync(file, "utf8"))).toEqual([fresh, "[]\n"]);
});
