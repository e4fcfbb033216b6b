import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root } from "../../scripts/project.mjs";
import { newConsumer, sources } from "./consumer.mjs";
import { attempt, run } from "./programs.mjs";

const consumer = newConsumer();
const tool = (name, ...args) => attempt([join(root, "node_modules/.bin", name), ...args], consumer);

const USE = `
export async function use(signal: AbortSignal): Promise<string[]> {
  const model: snapcompact.Model = { id: "claude-fable-5" };
  const messages = [{ role: "user", content: "Hello" }];
  const plan = await snapcompact.planArchive(messages, { model, budget: { frames: 4 }, signal });
  const frames = await snapcompact.renderFrames(plan.blocks.filter((block) => block.type === "page"));
  const { checkpoint } = await snapcompact.compact(messages, { model, dir: "store" });
  const { text } = await snapcompact.recall(checkpoint, { action: "search", query: "Hello" }, { dir: "store" });
  const { shape } = await snapcompact.calibrate({ model, ask: async () => "reply" });
  // @ts-expect-error: not a shape's name
  await snapcompact.renderFrames("x", { shape: "sans0" });
  const { code } = new snapcompact.SnapcompactError("NO_GAIN", "example");
  return [text, code, shape ?? "none", ...frames.map((frame) => frame.sha256)];
}
`;

beforeAll(async () => {
  await run(["npm", "install", sources.tarball], consumer);
  writeFileSync(join(consumer.cwd, "esm.mts"), `import * as snapcompact from "snapcompact";${USE}`);
  writeFileSync(join(consumer.cwd, "commonjs.cts"), `import snapcompact = require("snapcompact");${USE}`);
});

const STRICT = ["--strict", "--exactOptionalPropertyTypes", "--noEmit", "--target", "es2022"];

test.each([
  ["ESM", "--module nodenext esm.mts"],
  ["CommonJS", "--module nodenext commonjs.cts"],
  ["a bundler", "--module preserve --moduleResolution bundler esm.mts"],
])("a strict project without Node's types compiles as %s", async (_, flags) => {
  expect(await tool("tsc", ...STRICT, ...flags.split(" "))).toMatchObject({ status: 0, output: "" });
});

test("publint finds nothing", async () => {
  const { status, output } = await tool("publint", "run", "--strict", sources.tarball);
  expect(status, output).toBe(0);
});

// The other entries are for DSH to load, and have no typings.
test("attw finds nothing", async () => {
  const { status, output } = await tool("attw", sources.tarball, "--no-definitely-typed", "--entrypoints", ".");
  expect(status, output).toBe(0);
});
