/** Compiles `crates/node` and puts the library where the loader looks for it. */
import { copyFileSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { capture, root } from "./project.mjs";

export const ADDON_CRATE = "snapcompact-node";

export function addonFile(platform) {
  return `snapcompact.${platform}.node`;
}

/** Runs `cargo build`, or a subcommand that stands in for it, and returns the path of the library. */
export function compileAddon(subcommand = "build", ...flags) {
  const common = ["--release", "--locked", "--package", ADDON_CRATE, "--message-format=json-render-diagnostics"];
  return capture("cargo", [subcommand, ...common, ...flags])
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line))
    .filter((message) => message.reason === "compiler-artifact" && message.target.kind.includes("cdylib"))
    .at(-1)
    .filenames.find((file) => /\.(so|dylib|dll)$/.test(file));
}

export function placeAddon(library, platform, folder = root) {
  const path = join(folder, addonFile(platform));
  // A running agent may have the old file loaded. Windows then refuses to replace it, and elsewhere
  // writing into it would crash that agent; so leave an equal file alone, and replace by renaming.
  if (existsSync(path) && readFileSync(path).equals(readFileSync(library))) return;
  copyFileSync(library, `${path}.partial`);
  renameSync(`${path}.partial`, path);
}
