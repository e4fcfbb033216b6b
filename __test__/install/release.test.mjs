import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifest, root } from "../../scripts/project.mjs";
import { PLATFORMS } from "../../scripts/release.mjs";
import { BUN } from "../hosts/runtimes.mjs";
import { newConsumer, sources } from "./consumer.mjs";
import { attempt, run } from "./programs.mjs";

const checkout = { cwd: root, env: { ...newConsumer().env, SNAPCOMPACT_RELEASE_DIR: sources.release } };

async function published(name) {
  const { versions } = await (await fetch(`${sources.registry}/${name}`)).json();
  return versions[manifest.version];
}

test("the root package pins a package for every platform, and none has a script", async () => {
  const main = await published("snapcompact");
  expect(main.scripts).toBeUndefined();
  expect(main.optionalDependencies).toEqual(
    Object.fromEntries(PLATFORMS.map((platform) => [`snapcompact-${platform}`, manifest.version])),
  );
  for (const platform of PLATFORMS) {
    const { scripts, os, cpu, libc } = await published(`snapcompact-${platform}`);
    const [system, processor, abi] = platform.split("-");
    const expected = { os: [system], cpu: [processor], libc: { gnu: ["glibc"], musl: ["musl"] }[abi] };
    expect({ scripts, os, cpu, libc }).toEqual(expected);
  }
});

test("npm/ and both matrices of the workflow list the same platforms", () => {
  expect(readdirSync(join(root, "npm"))).toEqual(PLATFORMS.toSorted());
  const workflow = readFileSync(join(root, ".github/workflows/release.yml"), "utf8");
  const listed = Array.from(workflow.matchAll(/\{ platform: ([\w-]+),/g), ([, platform]) => platform);
  expect(listed).toEqual([...PLATFORMS, ...PLATFORMS]);
});

test("SHA256SUMS holds the checksum of each platform's tarball", () => {
  const read = (name) => readFileSync(join(sources.release, "assets", name));
  const lines = PLATFORMS.map((platform) => `snapcompact-${manifest.version}-${platform}.tgz`).map(
    (name) => `${createHash("sha256").update(read(name)).digest("hex")}  ${name}\n`,
  );
  expect(String(read("SHA256SUMS"))).toBe(lines.join(""));
});

test("verifying passes this platform's tarball and fails another's", async () => {
  const verify = (platform) => attempt(["node", "scripts/verify.mjs", platform, BUN, "--no-install"], checkout);
  expect(await verify(sources.platform)).toMatchObject({ status: 0, stdout: expect.stringContaining("frames match") });
  expect(await verify("win32-x64-msvc")).toMatchObject({
    status: 1,
    output: expect.stringContaining("No native addon"),
  });
});

test("publishing again skips what is there", async () => {
  const output = await run(["node", "scripts/publish.mjs", `v${manifest.version}`], checkout);
  expect(output.match(/already published/g)).toHaveLength(PLATFORMS.length + 1);
});

test("a tag that is not the package's version publishes nothing", async () => {
  const result = await attempt(["node", "scripts/publish.mjs", "v99.0.0"], checkout);
  expect(result).toMatchObject({ status: 1, output: expect.stringContaining(`has version ${manifest.version}`) });
});
