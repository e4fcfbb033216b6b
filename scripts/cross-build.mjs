/**
 * `node scripts/cross-build.mjs PLATFORM...` builds addons for release, into release/addons/.
 * Linux ones need cargo-zigbuild (scripts/requirements.txt); the others need their own operating system.
 */
import { mkdirSync, readFileSync } from "node:fs";
import { compileAddon, placeAddon } from "./addon.mjs";
import { fail } from "./project.mjs";
import { ADDONS_DIR, rustTarget } from "./release.mjs";

const GLIBC_MINOR = 17;

function compileForGlibc(target) {
  const library = compileAddon("zigbuild", `--target=${target}.2.${GLIBC_MINOR}`);
  // No Node 20 runs on so old a system, so the symbol versions are all that can be tested.
  const versions = readFileSync(library, "latin1").matchAll(/GLIBC_2\.(\d+)/g);
  const needed = Math.max(...Array.from(versions, ([, minor]) => Number(minor)));
  if (needed > GLIBC_MINOR) fail(`the addon for ${target} needs glibc 2.${needed}, not 2.${GLIBC_MINOR}.`);
  return library;
}

function compile(target) {
  if (target.endsWith("-linux-gnu")) return compileForGlibc(target);
  return compileAddon(target.endsWith("-linux-musl") ? "zigbuild" : "build", `--target=${target}`);
}

const platforms = process.argv.slice(2);
if (platforms.length === 0) fail("name the platforms to build, such as linux-arm64-gnu.");
mkdirSync(ADDONS_DIR, { recursive: true });
for (const platform of platforms) placeAddon(compile(rustTarget(platform)), platform, ADDONS_DIR);
