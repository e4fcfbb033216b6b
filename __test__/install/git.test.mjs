/** Installs from source. They share one file because they take turns at one cargo target folder. */
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { BUN } from "../hosts/runtimes.mjs";
import { expectMainJob, newConsumer, sources } from "./consumer.mjs";
import { offlineCaches, withRust } from "./environments.mjs";
import { expectCompaction, newHost } from "./host.mjs";
import { attempt, run } from "./programs.mjs";

const spec = `git+${pathToFileURL(sources.repository)}`;
const NEEDS_RUST = /needs Rust.*https:\/\/rustup\.rs.*<platform>\.tgz/;
const NOT_BUILT = /has not been built.*<platform>\.tgz.*npm run build/s;

test("npm builds it, and Rust is not needed afterwards", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", spec], { ...consumer, env: withRust({ ...consumer.env, ...offlineCaches() }) });
  await expectMainJob(consumer, "node", BUN);
});

test("Pi builds it, though it leaves out devDependencies", async () => {
  const { world, place } = await newHost("pi");
  const env = withRust({ ...place.env, ...offlineCaches() });
  await run([...world.profile.command, "install", sources.gitUrl], { ...place, env });
  await expectCompaction(world);
});

test("npm without Rust says what to do", async () => {
  const { cwd, env } = newConsumer();
  const result = await attempt(["npm", "install", spec], { cwd, env: { ...env, ...offlineCaches() } });
  expect(result).toMatchObject({ status: 1, output: expect.stringMatching(NEEDS_RUST) });
});

test("Pi without Rust says what to do", async () => {
  const { world, place } = await newHost("pi");
  const env = { ...place.env, ...offlineCaches() };
  const result = await attempt([...world.profile.command, "install", sources.gitUrl], { ...place, env });
  expect(result).toMatchObject({ status: 1, output: expect.stringMatching(NEEDS_RUST) });
});

test("Bun runs no build, and the import says what to do", async () => {
  const consumer = newConsumer();
  await run([BUN, "install", spec], consumer);
  expect((await attempt([BUN, "main-job.mjs"], consumer)).output).toMatch(NOT_BUILT);
  expect((await attempt(["node", "-e", 'require("snapcompact")'], consumer)).output).toMatch(NOT_BUILT);
});

test("OMP runs no build, and the install says what to do", async () => {
  const { world, place } = await newHost("omp");
  const result = await attempt([...world.profile.command, "plugin", "install", `git+${sources.gitUrl}`], place);
  expect(result).toMatchObject({ status: 1, output: expect.stringMatching(NOT_BUILT) });
});

test("Pi starts with a clone that was not built, and says what to do", async () => {
  const { world, place } = await newHost("pi");
  await run(["git", "clone", sources.repository, "snapcompact"], place);
  await run([...world.profile.command, "install", "./snapcompact"], place);
  const host = await world.start({ extension: false });
  await host.prompt("Go on.");
  expect(host.notices).toEqual([expect.stringMatching(NOT_BUILT)]);
});
