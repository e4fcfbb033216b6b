/** The checkout, and how the scripts run programs in it. Needs nothing installed. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(dirname(fileURLToPath(import.meta.url)), "..");

export function readJson(...path) {
  return JSON.parse(readFileSync(resolve(root, ...path), "utf8"));
}

export const manifest = readJson("package.json");

export function fail(message) {
  console.error(`snapcompact: ${message}`);
  process.exit(1);
}

function spawn(command, args, options) {
  const settings = { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28, ...options };
  // On Windows npm is a batch file, which only a shell can start.
  return command === "npm" && process.platform === "win32"
    ? spawnSync(`npm ${args.map((arg) => `"${arg}"`).join(" ")}`, { ...settings, shell: true })
    : spawnSync(command, args, settings);
}

function spawnOrFail(command, args, options) {
  const { status, error, stdout } = spawn(command, args, options);
  if (status !== 0) fail(`\`${[command, ...args].join(" ")}\` failed${error ? `: ${error.message}` : "."}`);
  return stdout;
}

/** Runs a program to its end. All that it prints goes to stderr, since stdout may be that of `npm pack`. */
export function run(command, args, options) {
  spawnOrFail(command, args, { stdio: ["ignore", 2, 2], ...options });
}

/** Runs a program and returns its stdout. */
export function capture(command, args, options) {
  return spawnOrFail(command, args, { stdio: ["ignore", "pipe", 2], ...options });
}

/** Runs a program in silence, for its exit status. */
export function succeeds(command, args) {
  return spawn(command, args, { stdio: "ignore" }).status === 0;
}
