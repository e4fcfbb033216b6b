import { join } from "node:path";
import { expect, test } from "vitest";
import { saveCalibration } from "../../../index.js";
import { hasTesseract, readWithTesseract, TESSERACT_MISSING } from "../../../tools/tesseract.mjs";
import { history, RULE } from "../drive/history.mjs";
import { HOST, makeWorld } from "../drive/world.mjs";

const messages = history(250_000);
const settings = { snapcompact: { routes: { chat: { maxEdge: 512 } } } };
const model = "chat/gpt-5.5";
const reader = (scale) => (request) => readWithTesseract(request.messages.at(-1).content, { scale });

function expectNoHistory(world) {
  for (const request of world.requests) {
    expect(request.text).not.toContain(RULE);
    expect(request.tools).toEqual([]);
    expect(request.messages.filter(({ role }) => role !== "system")).toHaveLength(1);
  }
}

test("calibrate states its cost and sends nothing without consent", async () => {
  const world = await makeWorld({ messages });
  const host = await world.start({ model });
  host.confirms = false;
  expect(await host.command("/snapcompact calibrate")).toContain("Nothing was sent");
  expect(host.events.find(({ method }) => method === "confirm").message).toMatch(/\d requests.*\$\d/);
  await host.setModel("mock/plain");
  expect(await host.command("/snapcompact benchmark")).toContain("takes no images");
  await host.stop();

  const { stderr } = await world.print("/snapcompact calibrate", { model });
  expect(stderr).toContain("/snapcompact calibrate yes");
  expect(world.requests).toEqual([]);
});

test("a run can be cancelled, and a model that refuses earns nothing", async () => {
  const world = await makeWorld({ messages, settings, reply: () => new Promise(() => {}) });
  const host = await world.start({ model });
  const running = host.command("/snapcompact calibrate", /cancelled/);
  await host.until(() => world.requests.length > 0);
  expect(host.footers.at(-1)).toMatch(/calibrate 1\/\d/);
  await host.command("/snapcompact cancel");
  expect(await running).toContain("nothing was saved");
  expect(world.requests).toHaveLength(1);

  world.provider.reply = () => "I cannot help with that.";
  expect(await host.command("/snapcompact calibrate")).not.toContain("Saved");
  expect(await host.command("/snapcompact")).toContain("the default for the reader");
  expectNoHistory(world);
});

test("benchmark reports its four arms", async () => {
  const world = await makeWorld({ messages, reply: () => "I do not know." });
  const report = await (await world.start()).command("/snapcompact benchmark");

  for (const arm of ["raw", "transcript", "summary", "frames"]) expect(report).toContain(arm);
  expect(world.requests).toHaveLength(5);
  expectNoHistory(world);
});

test("a saved calibration is used by auto on its route alone, shown, and undone", async () => {
  const world = await makeWorld({ messages });
  const result = {
    route: model,
    shape: "sans13",
    frameSize: 960,
    results: [{ shape: "sans13", exact: 47, asked: 48 }],
  };
  saveCalibration(join(world.agentDir, "snapcompact", "calibration.json"), result);
  const host = await world.start({ model });
  const widthOfFrames = async () => {
    await host.prompt("Go on.");
    return world.last.images[0].width;
  };
  await host.compact();

  expect(await widthOfFrames()).toBe(960);
  expect(host.notices).toEqual([]);
  expect(await host.command("/snapcompact")).toMatch(/Shape +sans13, calibrated on \S+, 47 of 48 exact/);
  await host.setModel("responses/gpt-5.5");
  const uncalibrated = await widthOfFrames();
  expect(uncalibrated).not.toBe(960);
  await host.setModel(model);
  await host.command("/snapcompact calibrate reset");
  expect(await widthOfFrames()).toBe(uncalibrated);
});

/** Resolves to the report, and the most values that a shape gave exactly. */
async function calibrateWithTesseract(scale) {
  const world = await makeWorld({ messages, settings, reply: reader(scale) });
  const host = await world.start({ model });
  const report = await host.command("/snapcompact calibrate");
  expect(world.requests.length).toBeLessThanOrEqual(8);
  expectNoHistory(world);
  expect((await host.command("/snapcompact")).includes("calibrated on")).toBe(report.includes("Saved"));
  return {
    report,
    best: Math.max(...[...report.matchAll(/(\d+)\/\d+ +(?:pass|fail)/g)].map(([, exact]) => Number(exact))),
  };
}

// The pages are fresh at each run and Tesseract reads close to the pass mark, so it does not always earn a shape.
test("a real reader's answers are scored, and what it earns is saved", async ({ skip }) => {
  skip(!hasTesseract(), TESSERACT_MISSING);
  expect((await calibrateWithTesseract(1)).best).toBeGreaterThan(5);
});

test.runIf(HOST === "pi")("behind a provider that shrinks each image, no shape is earned", async ({ skip }) => {
  skip(!hasTesseract(), TESSERACT_MISSING);
  expect((await calibrateWithTesseract(0.3)).report).not.toContain("Saved");
});
