/** The variables of two users: one with no Rust and only our registry, and one who builds from source. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { root } from "../../scripts/project.mjs";

const USER_PATH = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));

export function prebuiltUser(scratch, registry) {
  const home = mkdtempSync(join(scratch, "home-"));
  const npmrc = [`registry=${registry}/`, `${registry.replace("http:", "")}/:_authToken=none`];
  writeFileSync(join(home, ".npmrc"), `${npmrc.join("\n")}\n`);
  // Rust may share its folder with Node, so it is hidden rather than taken off the path.
  writeFileSync(join(home, "cargo"), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  return {
    HOME: home,
    PATH: [home, ...USER_PATH].join(delimiter),
    NO_COLOR: "1",
    DO_NOT_TRACK: "1",
    npm_config_registry: `${registry}/`,
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  };
}

function npmConfig(key) {
  return execFileSync("npm", ["config", "get", key], { cwd: root, encoding: "utf8" }).trim();
}

/** Stays offline, on the packages and crates that building this checkout fetched. */
export function offlineCaches() {
  return {
    npm_config_offline: "true",
    npm_config_cache: npmConfig("cache"),
    npm_config_registry: npmConfig("registry"),
    CARGO_NET_OFFLINE: "true",
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
  };
}

/** Adds Rust to a user's variables, and lends the checkout's compiled dependencies to save time. */
export function withRust(env) {
  return {
    ...env,
    PATH: USER_PATH.join(delimiter),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target"),
  };
}
