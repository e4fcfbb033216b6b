import { describe, test } from "vitest";
import { sources } from "./consumer.mjs";
import { expectCompaction, newHost } from "./host.mjs";
import { run } from "./programs.mjs";

describe.each([
  { host: "pi", install: ["install"], name: "npm:snapcompact" },
  { host: "omp", install: ["plugin", "install"], name: "snapcompact" },
])("$host compacts after an install", ({ host, install, name }) => {
  test("from a registry", async () => {
    const { world, place } = await newHost(host);
    await run([...world.profile.command, ...install, name], place);
    await expectCompaction(world);
  });

  test("from an unpacked tarball", async () => {
    const { world, place } = await newHost(host);
    await run(["tar", "-xzf", sources.tarball], place);
    await run([...world.profile.command, ...install, "./package"], place);
    await expectCompaction(world);
  });
});

test.each(["pi", "pi-0.84"])("%s compacts after an install from a tarball", async (host) => {
  const { world, place } = await newHost(host);
  await run([...world.profile.command, "install", `npm:snapcompact@file:${sources.tarball}`], place);
  await expectCompaction(world);
});
