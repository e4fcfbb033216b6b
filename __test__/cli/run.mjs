import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const FABLE = ["--model", "claude-fable-5"];

/** Runs the built command line to its end. */
export function run(args, options = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], { encoding: "utf8", input: "", maxBuffer: 2 ** 26, ...options });
}

/** Runs a command that must succeed, and parses its result. */
export function runJson(args, options) {
  const { status, stdout, stderr } = run([...args, "--json"], options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}
