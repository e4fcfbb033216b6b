/** Takes a fresh clone to a working package, with only Node and Rust. */
import { existsSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compileAddon, placeAddon } from "./addon.mjs";
import { writeNotices } from "./notices.mjs";
import { fail, manifest, readJson, root, run, succeeds } from "./project.mjs";

/** Whether every package that we name is there in its locked version. Pi's git install leaves out the dev ones. */
function isInstalled() {
  const locked = readJson("package-lock.json").packages;
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).every((name) => {
    const path = join(root, "node_modules", name, "package.json");
    return existsSync(path) && readJson(path).version === locked[`node_modules/${name}`]?.version;
  });
}

if (!succeeds("cargo", ["--version"])) {
  fail(
    "building from source needs Rust, and `cargo` did not run. Install Rust (https://rustup.rs) and try again, " +
      `or install a release's snapcompact-${manifest.version}-<platform>.tgz, which needs none.`,
  );
}

// This script is also `prepare`: it must not start itself again, nor inherit the mode of the npm that started it.
if (!isInstalled()) run("npm", ["ci", "--ignore-scripts", "--include=dev", "--no-global", "--no-dry-run"]);

const library = compileAddon();
writeNotices();

// tsc leaves the output of deleted sources behind, and it would be packed.
rmSync(join(root, "dist"), { recursive: true, force: true });
// `npm run lint` checks the types. A git install must not: Pi's leaves out peers that some typings import.
run(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "--noCheck"]);

const { currentPlatform } = createRequire(import.meta.url)("../dist/addon.js");
placeAddon(library, currentPlatform());
