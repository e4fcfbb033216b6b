/** A project outside the checkout that installs the package. */
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { root } from "../../scripts/project.mjs";
import { MAIN_JOB } from "../../scripts/release.mjs";
import { prebuiltUser } from "./environments.mjs";
import { run } from "./programs.mjs";

export const sources = inject("sources");

/** Returns the `cwd` and `env` to run programs with. */
export function newConsumer() {
  const cwd = mkdtempSync(join(sources.scratch, "a pröject "));
  writeFileSync(join(cwd, "package.json"), '{ "name": "consumer", "private": true }');
  copyFileSync(MAIN_JOB, join(cwd, "main-job.mjs"));
  copyFileSync(join(root, "examples/session.jsonl"), join(cwd, "session.jsonl"));
  return { cwd, env: prebuiltUser(sources.scratch, sources.registry) };
}

/** The library must draw the checkout's frames on each runtime, and the command must compact the sample. */
export async function expectMainJob(consumer, ...runtimes) {
  const expected = readFileSync(join(sources.release, "frame-hashes.json"), "utf8");
  for (const [index, runtime] of runtimes.entries()) {
    expect(await run([runtime, "main-job.mjs"], consumer)).toBe(expected);
    const out = join(consumer.cwd, `out-${index}`);
    const command = ["node_modules/.bin/snapcompact", "compact", "session.jsonl", "--model", "claude-fable-5"];
    await run([...(runtime === "node" ? [] : [runtime]), ...command, "--out", out], consumer);
    expect(readdirSync(out).filter((name) => name.endsWith(".png"))).not.toEqual([]);
  }
}
