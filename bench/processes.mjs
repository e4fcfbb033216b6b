import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const RUNTIMES = { Bun: process.execPath, Node: process.env.BENCH_NODE ?? "node" };

export const inChild = (runtime, ...args) =>
  JSON.parse(execFileSync(runtime, [join(import.meta.dirname, "child.mjs"), ...args], { encoding: "utf8" }));

const folder = mkdtempSync(join(tmpdir(), "snapcompact-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const scratch = () => mkdtempSync(join(folder, "run-"));
