import { expect, test } from "vitest";
import { hasTesseract, readWithTesseract, TESSERACT_MISSING } from "../../../tools/tesseract.mjs";
import { history, RULE } from "../drive/history.mjs";
import { HOST, makeWorld } from "../drive/world.mjs";

const messages = history(250_000);
const settings = { snapcompact: { routes: { chat: { maxEdge: 640 } } } };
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
  expect(host.events.find(({ method }) => method === "confirm").message).toMatch(/8 requests.*\$\d/);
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
  expect(host.footers.at(-1)).toMatch(/calibrate 1\/8/);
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

test("a calibration by a real reader is saved, used, shown and undone", async ({ skip }) => {
  skip(!hasTesseract(), TESSERACT_MISSING);
  const world = await makeWorld({ messages, settings, reply: reader(1) });
  const host = await world.start({ model });
  const before = await host.command("/snapcompact");
  expect(await host.command("/snapcompact calibrate")).toContain("Saved");
  expect(world.requests.length).toBeLessThanOrEqual(8);
  expectNoHistory(world);
  await host.stop();

  const resumed = await world.start({ model });
  await resumed.compact();
  expect(resumed.notices).toEqual([]);
  expect(await resumed.command("/snapcompact")).toMatch(/Shape +\S+, calibrated on/);
  await resumed.command("/snapcompact calibrate reset");
  expect((await resumed.command("/snapcompact")).split("\n")[1]).toBe(before.split("\n")[1]);
});

test.runIf(HOST === "pi")("behind a provider that halves each image, no denser shape is earned", async ({ skip }) => {
  skip(!hasTesseract(), TESSERACT_MISSING);
  const world = await makeWorld({ messages, settings, reply: reader(0.5) });
  const host = await world.start({ model });
  await host.command("/snapcompact calibrate");
  expect(await host.command("/snapcompact")).not.toMatch(/Shape +sans9/);
});
