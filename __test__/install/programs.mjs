import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program and resolves to its status and output, whatever they are. */
export async function attempt([program, ...args], { cwd, env }) {
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, output: stdout + stderr };
}

/** Runs a program that must succeed, and resolves to its stdout. */
export async function run(command, place) {
  const { status, stdout, output } = await attempt(command, place);
  if (status !== 0) throw new Error(`\`${command.join(" ")}\` ended with ${status}:\n${output}`);
  return stdout;
}
