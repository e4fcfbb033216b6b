/**
 * `node scripts/verify.mjs PLATFORM [COMMAND...]` installs that platform's release tarball outside the checkout and
 * runs the main job, on Node and Bun or else with COMMAND (an emulator and its Node). The frames must be the same as
 * those of the checkout that made the release.
 */
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { capture, fail, readJson, run } from "./project.mjs";
import { assetPath, FRAME_HASHES, MAIN_JOB } from "./release.mjs";

const [platform, ...command] = process.argv.slice(2);
if (!platform) fail("name the platform to verify, such as linux-x64-gnu.");

const cwd = mkdtempSync(join(tmpdir(), "snapcompact-verify-"));
writeFileSync(join(cwd, "package.json"), "{}");
copyFileSync(MAIN_JOB, join(cwd, "main-job.mjs"));

// Without --force, npm refuses a package for the emulated processor.
run("npm", ["install", "--ignore-scripts", ...(command.length > 0 ? ["--force"] : []), assetPath(platform)], { cwd });

function installBun() {
  run("npm", ["install", `bun@${readJson("__test__/hosts/package.json").dependencies.bun}`], { cwd });
  return join(cwd, "node_modules/bun", readJson(cwd, "node_modules/bun/package.json").bin.bun);
}

for (const [program, ...args] of command.length > 0 ? [command] : [[process.execPath], [installBun()]]) {
  const hashes = capture(program, [...args, "main-job.mjs"], { cwd });
  if (hashes !== readFileSync(FRAME_HASHES, "utf8"))
    fail(`${program} drew other frames than ${FRAME_HASHES}:\n${hashes}`);
  console.log(`${platform}: the frames match on ${program}.`);
}
rmSync(cwd, { recursive: true });
