import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifest } from "../../scripts/project.mjs";
import { BUN } from "../hosts/runtimes.mjs";
import { expectMainJob, newConsumer, sources } from "./consumer.mjs";
import { attempt, run } from "./programs.mjs";

const platformPackage = `snapcompact-${sources.platform}`;

test("npm installs the root and this platform's package alone, and npm ci repeats it", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", "snapcompact"], consumer);
  await run(["npm", "ci"], consumer);
  const installed = (...path) => readdirSync(join(consumer.cwd, "node_modules", ...path));
  expect(installed().filter((name) => !name.startsWith("."))).toEqual(["snapcompact", platformPackage]);
  expect(installed("snapcompact").filter((name) => name.endsWith(".node"))).toEqual([]);
  expect(installed(platformPackage)).toEqual(expect.arrayContaining(["LICENSE", "THIRD-PARTY-NOTICES.txt", "fonts"]));
  await expectMainJob(consumer, "node", BUN);
});

test.each(["hoisted", "isolated"])("bun installs it with the %s linker", async (linker) => {
  const consumer = newConsumer();
  await run([BUN, "install", `--linker=${linker}`, "snapcompact"], consumer);
  await expectMainJob(consumer, BUN, "node");
});

const FIRST_CALL = `require("snapcompact").renderFrames("x").catch((error) => console.log(error.code, error.message))`;

test("without optional dependencies the import works, and a call says what to install", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", "--omit=optional", "snapcompact"], consumer);
  for (const runtime of [["node"], [BUN, "--no-install"]]) {
    const message = await run([...runtime, "-e", FIRST_CALL], consumer);
    expect(message).toMatch(/^ADDON_MISSING .*optional dependencies/);
    expect(message).toContain(`snapcompact-${manifest.version}-${sources.platform}.tgz`);
  }
});

test("a damaged addon is named, with the remedy", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", "snapcompact"], consumer);
  const file = `snapcompact.${sources.platform}.node`;
  writeFileSync(join(consumer.cwd, "node_modules", platformPackage, file), "damaged");
  const message = await run(["node", "-e", FIRST_CALL], consumer);
  expect(message).toMatch(/^ADDON_MISSING .*Install snapcompact again/s);
  expect(message).toContain(file);
});

test("a platform with no prebuilt addon is told to build from source", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", "snapcompact"], consumer);
  const elsewhere = `Object.defineProperty(process, "platform", { value: "freebsd" });`;
  expect(await run(["node", "-e", elsewhere + FIRST_CALL], consumer)).toMatch(/freebsd.*no prebuilt addon.*needs Rust/);
});

test("another platform's tarball is refused at install", async () => {
  const tarball = join(sources.release, "assets", `snapcompact-${manifest.version}-win32-x64-msvc.tgz`);
  expect((await attempt(["npm", "install", tarball], newConsumer())).output).toContain("EBADPLATFORM");
});
