import { expect, test } from "vitest";
import { benchmark, describeBenchmark, previewBenchmark, textTokens } from "../../index.js";
import { billing, scriptedReader } from "./scripted-reader.mjs";

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const model = { id: "claude-fable-5", provider: "anthropic" };

/** Adds up both bills a turn at a time. */
function firstTurnAhead(rawTurn, oneTime, firstTurn, laterTurn) {
  let turn = 1;
  while (oneTime + firstTurn + (turn - 1) * laterTurn > turn * rawTurn) turn++;
  return turn;
}

test("a flawless reader recalls just what each arm holds", async () => {
  const ask = scriptedReader();
  const report = await benchmark({ model, seed: 1, ask });
  const [raw, transcript, summary, frames] = report.arms;
  expect(report.arms.map(({ name }) => name)).toEqual(["raw", "transcript", "summary", "frames"]);
  for (const arm of report.arms) expect(arm.exact).toBe(arm.held);
  expect([raw.held, summary.held]).toEqual([24, 0]);
  expect(transcript.held).toBeGreaterThanOrEqual(12);
  expect(frames.held).toBe(transcript.held);
  expect(frames.tokensPerTurn).toBeLessThan(transcript.tokensPerTurn / 2);
  expect(transcript.tokensPerTurn).toBeLessThan(raw.tokensPerTurn);
  expect(report.arms.map(({ oneTime }) => oneTime.requests)).toEqual([0, 0, 1, 0]);

  const images = ask.requests.map((blocks) => blocks.filter(({ type }) => type === "image").length);
  expect(images).toEqual([0, 0, 0, 0, report.frames]);
  expect(report).toMatchObject({ shape: "sans9", estimate: true, spent: { requests: 5 } });
  expect(describeBenchmark(report)).toMatch(/values recalled +24\/24 .*Token counts are estimates/s);
  expect(describeBenchmark(report)).not.toContain("$");
});

test("break-even turns agree with the bills added up turn by turn", async () => {
  const ask = scriptedReader({ bill: billing(({ tokens }) => tokens) });
  const report = await benchmark({ model: { ...model, cost }, seed: 2, ask });
  const [raw, ...others] = report.arms;
  expect(raw.breakEvenTurn).toBeUndefined();
  for (const { oneTime, tokensPerTurn: tokens, breakEvenTurn, costBreakEvenTurn, costPerTurn } of others) {
    const { inputTokens, outputTokens } = oneTime;
    expect(breakEvenTurn).toBe(firstTurnAhead(raw.tokensPerTurn, inputTokens + outputTokens, tokens, tokens));
    const outlay = 3 * inputTokens + 15 * outputTokens;
    expect(costBreakEvenTurn).toBe(firstTurnAhead(0.3 * raw.tokensPerTurn, outlay, 3.75 * tokens, 0.3 * tokens));
    expect(costPerTurn).toBeCloseTo((0.3 * tokens) / 1e6, 9);
  }
  expect(describeBenchmark(report)).toMatch(/even in money at turn +- +\d+ +\d+ +\d+\n.*the provider's/s);
});

test("frames that are billed above their text never break even", async () => {
  const ask = scriptedReader({ bill: billing(() => 50_000) });
  const report = await benchmark({ model: { ...model, cost }, seed: 1, ask });
  expect(report.arms[3].breakEvenTurn).toBeUndefined();
  expect(report.arms[3].costBreakEvenTurn).toBeUndefined();
  expect(describeBenchmark(report)).toMatch(/even in tokens at turn.* never\n/);
});

test("the preview is within a tenth of the input that a run sends", async () => {
  const preview = await previewBenchmark({ model });
  const { spent } = await benchmark({ model, ask: scriptedReader() });
  expect(preview.requests).toBe(spent.requests);
  expect(Math.abs(preview.inputTokens / spent.inputTokens - 1)).toBeLessThan(0.1);
});

test("the default session leaves a small context window room to answer", async () => {
  const small = { ...model, contextWindow: 32_000 };
  const ask = scriptedReader();
  await benchmark({ model: small, seed: 1, ask });
  expect(textTokens(ask.requests[0][0].text, { model: small })).toBeLessThan(24_000);
});
