import { expect, test } from "vitest";
import { expectFrames, expectText, sideRequests, warnings } from "../drive/checks.mjs";
import { assistant, history, logLines, screenshot } from "../drive/history.mjs";
import { compacted, HOST, hashes, makeWorld } from "../drive/world.mjs";

const route = (fields) => ({ snapcompact: { routes: { mock: fields } } });
const failures = (world) => world.requests.filter(({ error }) => error);

test("live screenshots take the place of frames, and no frame is dropped unmarked", async () => {
  const { world, host } = await compacted({
    messages: history(600_000),
    settings: route({ maxImages: 5 }),
    maxImages: 5,
  });
  await host.prompt("Go on.");
  expect(world.last.images).toHaveLength(5);
  await host.prompt("Look.", [screenshot(400, 300), screenshot(401, 300)]);

  expect(world.last.error).toBeUndefined();
  expect(world.last.images).toHaveLength(5);
  expect(host.footers.at(-1)).toContain("3 frames");
  expect(world.last.messages.at(-1).content.filter(({ type }) => type === "image")).toHaveLength(2);
});

test("a configured image count is used in full, up to what the host lets through", async () => {
  const { world, host } = await compacted({
    messages: history(2_000_000),
    window: 400_000,
    settings: { snapcompact: { maxFrameBytes: 6_000_000, routes: { mock: { maxImages: 25 } } } },
  });
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(world.last.images).toHaveLength(HOST === "omp" ? 5 : 25);
  expect(world.compactions()[0].summary).toContain(`in ${world.last.images.length} frames`);
});

test("frames leave their bytes to a large screenshot", async () => {
  const settings = { snapcompact: { maxFrameBytes: 400_000 } };
  const { world, host } = await compacted({ messages: history(600_000), settings });
  const imageBytes = () => world.last.images.reduce((sum, { data }) => sum + data.length, 0);
  await host.prompt("Go on.");
  const before = world.last.images.length;
  expect(imageBytes()).toBeLessThanOrEqual(400_000);
  // OMP encodes a screenshot again, to a fraction of its bytes.
  await host.prompt("Look.", [HOST === "omp" ? screenshot(600, 400, 400) : screenshot(400, 300, 130)]);

  expect(imageBytes()).toBeLessThanOrEqual(400_000);
  expect(world.last.images.length - 1).toBeLessThan(before);
  expect(world.last.messages.at(-1).content.some(({ type }) => type === "image")).toBe(true);
});

test("a route's largest edge and shape are obeyed", async () => {
  const { world, host } = await compacted({ settings: route({ maxEdge: 800, shape: "sans13" }) });
  await host.prompt("Go on.");

  expectFrames(world.last);
  for (const { width, height } of world.last.images) expect(Math.max(width, height)).toBeLessThanOrEqual(800);
  expect(await host.command("/snapcompact")).toContain("sans13, from your settings");
});

test("too many images: the same prompt is answered with fewer frames", async () => {
  const { world, host } = await compacted({
    messages: history(600_000),
    settings: route({ maxImages: 5 }),
    maxImages: 2,
  });
  await host.prompt("Go on.");
  expect(await host.answer()).toBe("OK");
  await host.prompt("And again.");

  expect(world.requests.map(({ images }) => images.length)).toEqual([5, 2, 2]);
  expect(warnings(host)).toEqual([expect.stringContaining("in fewer frames")]);
});

const REJECTIONS = {
  "a 400": { status: 400, error: "This deployment does not accept that input" },
  "a 413": { status: 413, error: "Request exceeds the maximum size" },
  "a 404": { status: 404, error: "No endpoints found that support image input" },
  "an empty reply": {},
};

test.each(Object.keys(REJECTIONS))("%s for any frame ends in the text replay", async (name) => {
  const { world, host } = await compacted({ reply: ({ images }) => (images.length > 0 ? REJECTIONS[name] : "OK") });
  await host.prompt("Go on.");

  expect(await host.answer()).toBe("OK");
  expectText(world.last);
  // OMP asks three times before it believes an empty reply.
  expect(world.requests.length).toBeLessThanOrEqual(HOST === "omp" ? 7 : 3);
  const sent = world.requests.length;
  await host.prompt("And again.");
  expect(world.requests).toHaveLength(sent + 1);
  // A host takes a 413 for an overflow, and compacts once more.
  expect(world.compactions().length).toBeLessThanOrEqual(2);

  world.provider.reply = () => "OK";
  await host.command("/snapcompact on");
  await host.prompt("Once more.");
  expectFrames(world.last);
});

test("a window much smaller than declared: the archive shrinks until the request fits", async () => {
  const { world, host } = await compacted({ messages: history(900_000) });
  world.provider.limits.window = 70_000;
  await host.prompt("Go on.");

  expect(await host.answer()).toBe("OK");
  expect(failures(world).length).toBeLessThanOrEqual(3);
  const failed = failures(world).length;
  await host.prompt("And again.");
  expect(failures(world)).toHaveLength(failed);
  expect(world.compactions().length).toBeLessThanOrEqual(2);
  expect(sideRequests(world)).toEqual([]);
});

test.each(["a 400", "an empty reply"])("%s that starts after an answer ends in the text replay", async (name) => {
  const { world, host } = await compacted();
  await host.prompt("Go on.");
  world.provider.reply = ({ images }) => (images.length > 0 ? REJECTIONS[name] : "OK");
  for (const prompt of ["Again.", "And again."]) await host.prompt(prompt);

  expect(await host.answer()).toBe("OK");
  expectText(world.last);
  expect(world.requests.length).toBeLessThanOrEqual(HOST === "omp" ? 12 : 6);
});

test("overflows from ordinary growth do not wear the archive down", async () => {
  const settings = { compaction: { keepRecentTokens: 6000 }, snapcompact: { toolResults: true } };
  const world = await makeWorld({ window: 120_000, settings, messages: history(40_000) });
  world.provider.limits.window = 80_000;
  world.provider.reply = () => logLines(600, `t${world.requests.length}`);
  const host = await world.start();
  while (world.compactions().length < 4) await host.prompt("Go on.");
  await host.prompt("Go on.");

  expect(failures(world)).toHaveLength(4);
  for (const { summary } of world.compactions()) expect(summary).toMatch(/archived in \d+ frames/);
  expectFrames(world.last);
});

test.runIf(HOST === "pi")("timeouts cost no frames", async () => {
  const { world, host } = await compacted({ settings: { retry: { baseDelayMs: 10, provider: { maxRetries: 0 } } } });
  for (let round = 0; round < 3; round++) {
    const replies = [{ status: 504, error: "Deadline exceeded" }];
    world.provider.reply = () => replies.shift() ?? "OK";
    await host.prompt("Go on.");
  }
  expect(new Set(world.requests.map((request) => hashes(request).join())).size).toBe(1);
  expectFrames(world.last);
});

test("an error that frames did not cause is retried a bounded number of times, and costs no frames", async () => {
  const { world, host } = await compacted({ reply: () => ({ status: 400, error: "tools.0: bad schema" }) });
  await host.prompt("Go on.");
  expect(world.requests.length).toBeLessThanOrEqual(3);

  world.provider.reply = () => "OK";
  await host.prompt("Again.");
  expect(world.last.images).toHaveLength(world.requests[0].images.length);
});

// OMP takes minutes over its own retries of a server error.
test.runIf(HOST === "pi")(
  "server errors on every request with frames end in text, and one alone changes nothing",
  async () => {
    const error = { status: 500, error: "Internal server error" };
    const settings = { retry: { baseDelayMs: 10, provider: { maxRetries: 0 } } };
    const replies = [error];
    const { world, host } = await compacted({ settings, reply: () => replies.shift() ?? "OK" });
    await host.prompt("Go on.");
    expect(world.requests.map(({ status }) => status)).toEqual([500, 200]);
    expect(warnings(host)).toEqual([]);
    await host.stop();

    world.provider.reply = ({ images }) => (images.length > 0 ? error : "OK");
    await (await world.start()).prompt("Go on.");
    expectText(world.last);
  },
);

test("a model on which frames cost more than text gets text", async () => {
  const { world, host } = await compacted();
  await host.setModel("chat/gpt-4o-mini");
  await host.prompt("Go on.");
  expectText(world.last);
});

test("a retired screenshot is carried along or marked as gone", async () => {
  const picture = screenshot(300, 200);
  const shown = { role: "user", content: [{ type: "text", text: "See this." }, picture] };
  const { world, host } = await compacted({ messages: history(120_000, [shown, assistant("Seen.")]) });
  await host.prompt("Go on.");
  expect(world.last.images.some(({ data }) => data === picture.data)).toBe(true);

  await host.setModel("mock/plain");
  await host.prompt("Go on.");
  expect(world.last.text).toMatch(/image 300x200, not shown/);
});
