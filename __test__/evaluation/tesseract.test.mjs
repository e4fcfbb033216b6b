import { describe, expect, test } from "vitest";
import { Random } from "../../dist/evaluation/random.js";
import { toolTraffic } from "../../dist/evaluation/synthetic/traffic.js";
import { benchmark, calibrate, renderFrames } from "../../index.js";
import { hasTesseract, ocr, readWithTesseract, TESSERACT_MISSING } from "../../tools/tesseract.mjs";

const installed = hasTesseract();
if (!installed) process.stderr.write(`Skipping the tests that read frames: ${TESSERACT_MISSING}.\n`);

describe.skipIf(!installed)("Tesseract behind ask", () => {
  const setup = { model: { id: "tesseract" }, frameSize: 512, seed: 1 };

  test("earns large type, and not the smallest", async () => {
    const { shape, results } = await calibrate({ ...setup, ask: readWithTesseract });
    expect(["sans13", "sans15"]).toContain(shape);
    expect(results.find((result) => result.shape === "sans9").exact).toBeGreaterThan(0);
  });

  test("earns nothing when the route shrinks frames to 0.4", async () => {
    const { shape, results } = await calibrate({
      ...setup,
      ask: (blocks) => readWithTesseract(blocks, { scale: 0.4 }),
    });
    expect(shape).toBeUndefined();
    expect(results).toHaveLength(4);
  });

  test("recalls values from frames, and loses them to a downscale", async () => {
    const framesArm = async (scale) => {
      const ask = (blocks) => readWithTesseract(blocks, { scale });
      const model = { id: "claude-fable-5" };
      const report = await benchmark({ ...setup, model, shape: "sans15", frameSize: 700, chars: 20_000, ask });
      expect(report.arms[0].exact).toBe(24);
      expect(report.frames).toBeGreaterThan(0);
      return report.arms[3];
    };
    const [sharp, shrunk] = [await framesArm(1), await framesArm(0.4)];
    expect(sharp.exact).toBeGreaterThanOrEqual(0.75 * sharp.held);
    expect(shrunk.exact).toBeLessThan(sharp.exact);
  });
});

describe.skipIf(!installed)("legibility", () => {
  const traffic = toolTraffic(new Random(1));
  const text = Array.from({ length: 40 }, () => traffic.next().value.text).join("\n");

  /** Runs of 4 letters or digits, which a misread line mark or a lost space between words leaves whole. */
  const pieces = text.match(/[A-Za-z0-9]{4}/g);

  async function percentRead(shape, scale) {
    let read = "";
    for (const { data } of await renderFrames(text, { shape, frameSize: 768 })) read += await ocr(data, { scale });
    read = read.replace(/\s/g, "");
    return (100 * pieces.filter((piece) => read.includes(piece)).length) / pieces.length;
  }

  // Each limit is 5 to 8 points under what Tesseract 5.3 reads, to allow for its other versions.
  test.each([
    ["sans9", 1, 85],
    ["sans13", 1, 92],
    ["sans15", 1, 95],
    ["sans13", 0.7, 85],
    ["8on22-bw", 1, 82],
    ["11on16-bw", 1, 80],
    ["silver16-bw", 1, 82],
  ])("%s at scale %d is read to at least %d in 100", async (shape, scale, percent) => {
    expect(await percentRead(shape, scale)).toBeGreaterThanOrEqual(percent);
  });

  test("the measure notices type that is too small", async () => {
    expect(await percentRead("sans9", 0.5)).toBeLessThan(60);
  });
});
