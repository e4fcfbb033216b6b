/** `/snapcompact`, and the settings section, as DSH's user interfaces reach them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveCalibration } from "../../../index.js";
import { hasTesseract, readWithTesseract } from "../../../tools/tesseract.mjs";
import { install, TEXT_ONLY, VISION } from "./harness.mjs";
import { compactedSession, RULE } from "./work.mjs";

const headless = install("headless");
const calibrations = (home) => join(home, "snapcompact/calibrations.json");

async function begin(options) {
  const host = await headless(options);
  const { call } = await host.open();
  await call("start");
  await call("prompt", RULE);
  host.provider.requests.length = 0;
  return { ...host, call, enter: (words) => call("command", `/snapcompact ${words}`) };
}

test("status reports the last compaction at about what the provider billed", async () => {
  const host = await headless();
  const { call } = await compactedSession(host);
  const { text } = await call("command", "/snapcompact status");
  const { images, messages } = host.provider.requests.at(-1);
  expect(text).toContain(`Frames: ${images[0].width}x`);
  const [, tokens, count] = text.match(/Last compaction: snapcompact, [\d,]+ tokens to ([\d,]+), with (\d+) images/);
  const billed = messages[1].content.reduce((sum, block) => sum + (block.tokens ?? block.text.length / 3.6), 0);
  expect(Number(count)).toBe(images.length);
  expect(Number(tokens.replace(",", "")) / billed).toBeCloseTo(1, 0);
});

test("the commands follow a model that is picked but not yet used", async () => {
  const { call, enter, provider } = await begin();
  await call("select", TEXT_ONLY);
  expect((await enter("")).text).toContain(`snapcompact (cannot run: ${TEXT_ONLY} takes no images), handoff`);
  expect(await enter("calibrate run")).toMatchObject({ kind: "error", text: expect.stringMatching(/no image input/) });
  expect(await enter("constructor")).toMatchObject({ kind: "error", text: expect.stringMatching(/^Usage/) });
  expect(provider.requests).toEqual([]);
});

test("benchmark states its cost first, and sends none of the session", async () => {
  const { enter, provider } = await begin();
  expect((await enter("benchmark")).text).toMatch(/5 requests.*benchmark run/s);
  expect(provider.requests).toEqual([]);
  expect((await enter("benchmark run")).text).toMatch(/raw.*transcript.*summary.*frames/s);
  expect(provider.requests).toHaveLength(5);
  expect(provider.requests.some(({ images }) => images.length > 0)).toBe(true);
  expect(provider.requests.filter(({ text, tools }) => text.includes(RULE) || tools.length > 0)).toEqual([]);
});

test("calibrate can be cancelled", async () => {
  const { call, enter, provider } = await begin();
  provider.reply = () => new Promise(() => call("cancel"));
  await expect(enter("calibrate run")).rejects.toThrow(/abort/i);
  expect(provider.requests).toHaveLength(1);
});

test.skipIf(!hasTesseract())("calibrate brings its pages to a real reader, and records the verdict", async () => {
  const { enter, home, provider } = await begin({ settings: { frameSize: 512 } });
  provider.reply = ({ messages }) => readWithTesseract(messages.at(-1).content);
  expect((await enter("calibrate")).text).toMatch(/8 requests.*calibrate run/s);
  expect((await enter("calibrate run")).text).toMatch(/sans\d+ .* [1-9]\d*\/\d+/);
  expect(readFileSync(calibrations(home), "utf8")).toContain(VISION);
});

test("a saved calibration shapes the frames until it is reset", async () => {
  const host = await headless();
  const results = [{ shape: "sans13", exact: 48, asked: 48 }];
  saveCalibration(calibrations(host.home), { route: `deepseek/${VISION}`, shape: "sans13", frameSize: 840, results });
  const { call } = await compactedSession(host);
  expect(host.provider.requests.at(-1).images[0].width).toBe(840);
  expect((await call("command", "/snapcompact")).text).toContain("sans13 (calibrated on");
  await call("command", "/snapcompact calibrate reset");
  expect((await call("command", "/snapcompact")).text).not.toContain("calibrated on");
});

test("DSH's settings service describes the section, applies an edit at once and refuses a bad one", async () => {
  const { call, enter } = await begin();
  expect(await call("settings")).toMatchObject({
    applies: "live",
    value: { methodOrder: ["snapcompact", "handoff", "shake", "soft"], thresholdRatio: 0.8 },
  });
  await call("configure", { thresholdRatio: 0.5, maxArchiveTokens: 3000 });
  await expect(call("configure", { thresholdRatio: 0.2 })).rejects.toThrow(/leaves under 10%/);
  expect((await enter("status")).text).toMatch(/compacts at 30,000.*Budget: 3,000 tokens/s);
});

test("a model policy of DSH's own back end still holds", async () => {
  const modelPolicies = [{ provider: "deepseek-official", model: TEXT_ONLY, thresholdRatio: 0.5, retainTokens: 77 }];
  const { enter } = await begin({ model: TEXT_ONLY, patch: [{ id: "snapcompact", config: { modelPolicies } }] });
  expect((await enter("status")).text).toMatch(/compacts at 30,000.*a tail of 77/s);
});
