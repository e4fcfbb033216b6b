import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectFrames, warnings } from "../drive/checks.mjs";
import { history } from "../drive/history.mjs";
import { compacted, filesIn, HOST, makeWorld } from "../drive/world.mjs";
import { PACKAGE_DIR } from "../runtimes.mjs";

const TRUSTED = HOST === "pi" ? { args: ["--approve"] } : {};

test("the manual's example is accepted and takes effect", async () => {
  const [, example] = readFileSync(join(PACKAGE_DIR, "docs", "hosts.md"), "utf8").match(/```json\n(.*?)```/s);
  const { host } = await compacted({ settings: JSON.parse(example.replace("my-gateway", "mock")) });

  expect(warnings(host)).toEqual([]);
  expect(await host.command("/snapcompact")).toContain("sans13, from your settings");
});

test("a bad value is named once, and the default is used", async () => {
  const settings = { snapcompact: { shape: "sans99", maxFrames: "lots", dimToolResults: false } };
  const { world, host } = await compacted({ settings });
  await host.prompt("Go on.");

  expectFrames(world.last);
  expect(warnings(host)).toEqual([
    expect.stringContaining('snapcompact.shape = "sans99" is ignored'),
    expect.stringContaining('snapcompact.maxFrames = "lots" is ignored'),
  ]);
});

test("a project can lower a budget, but neither raise one nor move the store", async () => {
  const world = await makeWorld({ messages: history(600_000), settings: { snapcompact: { maxFrames: 3 } } });
  world.configureProject({
    snapcompact: { maxFrames: 2, maxFrameBytes: 9e9, dir: join(world.root, "elsewhere"), verify: false },
  });
  const host = await world.start(TRUSTED);
  await host.compact();
  await host.prompt("Go on.");

  expect(world.last.images).toHaveLength(2);
  for (const key of ["maxFrameBytes", "dir", "verify"]) expect(warnings(host).join()).toContain(`${key} = `);
  expect(filesIn(join(world.root, "elsewhere"))).toEqual([]);
});

test("the environment wins over the files", async () => {
  const env = { PI_SNAPCOMPACT_ENABLED: "1", PI_SNAPCOMPACT_SHAPE: "sans13", PI_SNAPCOMPACT_MAX_FRAMES: "1" };
  const { world, host } = await compacted({
    settings: { snapcompact: { enabled: false, maxFrames: 3 } },
    start: { env },
  });
  await host.prompt("Go on.");

  expect(world.last.images).toHaveLength(1);
  expect(await host.command("/snapcompact")).toContain("sans13");
});
