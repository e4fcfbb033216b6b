import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { manifest, root } from "../../scripts/project.mjs";
import { BUN, NODE } from "../hosts/runtimes.mjs";
import { expectMainJob, newConsumer, sources } from "./consumer.mjs";
import { run } from "./programs.mjs";

const asset = join(sources.release, "assets", `snapcompact-${manifest.version}-${sources.platform}.tgz`);

describe.each([
  ["npm pack", sources.tarball],
  ["a release", asset],
])("the tarball of %s", (_, tarball) => {
  test("is 5 MB or less", () => {
    expect(statSync(tarball).size).toBeLessThanOrEqual(5_000_000);
  });

  test("works after npm install, offline and with scripts off", async () => {
    const consumer = newConsumer();
    await run(["npm", "install", "--offline", "--ignore-scripts", "--strict-allow-scripts", tarball], consumer);
    await expectMainJob(consumer, "node", NODE, BUN);
  });

  test("works after bun install", async () => {
    const consumer = newConsumer();
    await run([BUN, "install", tarball], consumer);
    await expectMainJob(consumer, BUN, "node");
  });

  test("works after npm install of its unpacked folder", async () => {
    const consumer = newConsumer();
    await run(["tar", "-xzf", tarball], consumer);
    await run(["npm", "install", "--install-links", "./package"], consumer);
    await expectMainJob(consumer, "node");
  });

  test("gives the command after a global install", async () => {
    const consumer = newConsumer();
    await run(["npm", "install", "--global", "--prefix=global", tarball], consumer);
    expect(await run(["global/bin/snapcompact", "--version"], consumer)).toContain(manifest.version);
  });

  test("holds the licences and the credit", async () => {
    const consumer = newConsumer();
    await run(["tar", "-xzf", tarball], consumer);
    const path = (name) => join(consumer.cwd, "package", name);
    expect(readFileSync(path("LICENSE"), "utf8")).toContain("MIT License");
    expect(readdirSync(path("fonts/licenses"))).toEqual(readdirSync(join(root, "fonts/licenses")));
    const notices = readFileSync(path("THIRD-PARTY-NOTICES.txt"), "utf8");
    expect(notices).toContain("oh-my-pi");
    for (const crate of ["napi", "fontdue", "png", "rayon", "serde", "sha2", "hmac"]) {
      expect(notices).toMatch(new RegExp(`^${crate} \\d.*MIT`, "m"));
    }
    expect(notices).toContain("Permission is hereby granted");
  });
});

test("a release's tarball has no script to approve", async () => {
  const consumer = newConsumer();
  await run(["npm", "install", "--strict-allow-scripts", asset], consumer);
  expect(readFileSync(join(consumer.cwd, "package-lock.json"), "utf8")).not.toContain("hasInstallScript");
});
