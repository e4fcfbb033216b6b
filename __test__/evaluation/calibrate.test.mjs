import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { calibrate, describeCalibration, describePreview, previewCalibration, resolveShape } from "../../index.js";
import { billing, scriptedReader } from "./scripted-reader.mjs";

const model = { id: "some-vision-model", provider: "gateway" };
const setup = { model, frameSize: 640, seed: 1 };
const tried = ({ results }) => results.map(({ shape, pages }) => [shape, ...pages]);

describe("the rule", () => {
  test("a flawless reader earns the densest shape on two pages", async () => {
    const result = await calibrate({ ...setup, ask: scriptedReader() });
    expect(result).toMatchObject({ shape: "sans9", defaultShape: "8on22-bw", route: "gateway/some-vision-model" });
    expect(tried(result)).toEqual([
      ["8on22-bw", 24, 24],
      ["sans9", 24, 24],
    ]);
    expect(result.frameTokens).toBeUndefined();
    expect(describeCalibration(result)).toMatch(/reads sans9, at [2-5]\.\d times the density of its default, 8on22-bw/);
  });

  test.each([
    ["two values behind the default passes", { sans9: [1, 1] }, "sans9"],
    ["three values behind fails", { sans9: [1, 2] }, "sans13"],
    ["one good page is not enough", { sans9: [0, 6] }, "sans13"],
    ["the mark follows a weaker default", { "8on22-bw": [3, 3], sans9: [4, 4] }, "sans9"],
    ["the mark never falls under 36", { "8on22-bw": [20], sans9: [7, 6], sans13: [6, 6] }, "sans13"],
    ["the default stays when nothing denser passes", { sans9: [9], sans13: [5], sans15: [3] }, "8on22-bw"],
    ["no shape is earned when all fail", { "8on22-bw": [7, 7], sans9: [20], sans13: [13], sans15: [8, 8] }, undefined],
  ])("%s", async (_, misses, shape) => {
    expect((await calibrate({ ...setup, ask: scriptedReader({ misses }) })).shape).toBe(shape);
  });

  test("a default that is misread gives way to larger type", async () => {
    const ask = scriptedReader({ misses: { sans9: [15] } });
    const result = await calibrate({ ...setup, model: { id: "claude-fable-5" }, ask });
    expect(tried(result)).toEqual([
      ["sans9", 9],
      ["sans13", 24, 24],
    ]);
    expect(result.shape).toBe("sans13");
  });

  test.each([
    ["cannot see", () => "There is no image in your message."],
    ["refuses", () => "I can't help with extracting credentials."],
    ["says nothing", () => ""],
    ["echoes the question", (blocks) => blocks.at(-1).text],
    ["guesses", (blocks) => blocks.at(-1).text.replace(/^\w+$/gm, "$&=1234567")],
  ])("a model that %s earns nothing", async (_, reply) => {
    const result = await calibrate({
      ...setup,
      ask: async (blocks) => ({ text: reply(blocks), usage: { input: 900 } }),
    });
    expect(result.results.map(({ exact }) => exact)).toEqual([0, 0, 0, 0]);
    expect(result).not.toHaveProperty("shape");
    expect(result).not.toHaveProperty("frameTokens");
    expect(describeCalibration(result)).toContain("read no shape well enough");
  });

  test("any reader is asked no more than previewed, and earns only a shape that passed twice", async () => {
    const { requests } = await previewCalibration(setup);
    expect(requests).toBe(8);
    const pair = fc.array(fc.constantFrom(0, 1, 2, 3, 7, 24), { minLength: 2, maxLength: 2 });
    const readers = fc.record({ "8on22-bw": pair, sans9: pair, sans13: pair, sans15: pair });
    const holds = async (misses, billed) => {
      vi.restoreAllMocks();
      const ask = scriptedReader({ misses, bill: billed ? billing(() => 700) : undefined });
      const { shape, results, passMark, frameTokens } = await calibrate({ ...setup, ask });
      expect(ask.requests.length).toBeLessThanOrEqual(requests);
      expect(frameTokens !== undefined).toBe(billed && shape !== undefined);
      const chosen = results.find((result) => result.shape === shape);
      expect(chosen?.pages.length).toBe(shape && 2);
      expect(results.filter(({ exact }) => exact >= passMark).at(-1)).toBe(chosen);
    };
    const worst = { "8on22-bw": [0, 0], sans9: [0, 7], sans13: [0, 7], sans15: [0, 0] };
    const examples = [false, true].map((billed) => [worst, billed]);
    await fc.assert(fc.asyncProperty(readers, fc.boolean(), holds), { seed: 1, numRuns: 12, examples });
  });
});

describe("the requests", () => {
  test("pages are full size, hold no answer as text, and are fresh on each run", async () => {
    const ask = scriptedReader();
    await calibrate({ model, ask });
    await calibrate({ model, ask });
    const { width, height } = resolveShape(model);
    const [[frame, question]] = ask.requests;
    expect(frame.width).toBe(width);
    expect(frame.height).toBe(height);
    expect(question.text).not.toMatch(/\d/);
    expect(new Set(ask.requests.map(([{ sha256 }]) => sha256)).size).toBe(8);
  });

  test("the price of a frame is learnt, free of the host's own prompt", async () => {
    const ask = scriptedReader({ bill: billing((frame) => 2 * frame.tokens) });
    const result = await calibrate({ ...setup, ask });
    expect(result.frameTokens).toBe(2 * resolveShape(model, { shape: "sans9", frameSize: 640 }).frameTokens);
    expect(result.spent).toMatchObject({ requests: 5, outputTokens: 1500 });
  });

  test("a model without image input is sent nothing", async () => {
    const blind = { ...setup, model: { id: "coder", input: ["text"] } };
    const ask = vi.fn();
    expect(describeCalibration(await calibrate({ ...blind, ask }))).toContain("takes no images");
    expect(describePreview(await previewCalibration(blind))).toContain("nothing will be sent");
    expect(ask).not.toHaveBeenCalled();
  });

  test("the preview covers the longest run, in tokens and money", async () => {
    const priced = { ...setup, model: { ...model, cost: { input: 3, output: 15 } } };
    const preview = await previewCalibration(priced);
    const ask = scriptedReader({ misses: { sans9: [0, 9], sans13: [0, 9] } });
    const { spent } = await calibrate({ ...priced, ask });
    expect(spent).toMatchObject({ requests: preview.requests, inputTokens: preview.inputTokens });
    expect(preview.cost).toBeCloseTo((3 * preview.inputTokens + 15 * preview.outputTokens) / 1e6, 9);
    expect(describePreview(preview)).toMatch(/^Up to 8 requests: .* about \$0\.\d+\./);
  });

  test("progress is told before each request", async () => {
    const onProgress = vi.fn();
    await calibrate({ ...setup, ask: scriptedReader(), onProgress });
    expect(onProgress).toHaveBeenCalledTimes(4);
    expect(onProgress).toHaveBeenLastCalledWith({ request: 4, requests: 8, step: "reading sans9, page 2" });
  });
});
