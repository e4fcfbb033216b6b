import { spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { syntheticSession } from "../../dist/evaluation/synthetic/session.js";
import { recall } from "../../index.js";

export const model = { id: "claude-fable-5" };

export const session = (seed, chars = 60_000) => syntheticSession({ chars, seed });

export const exchange = (output, args = { command: "run" }) => [
  { role: "assistant", content: [{ type: "toolCall", id: "c", name: "bash", arguments: args }] },
  { role: "toolResult", toolCallId: "c", toolName: "bash", content: [{ type: "text", text: output }] },
];

export const framesOf = ({ blocks }) => blocks.filter((block) => block.type === "image");

export const textOf = ({ blocks }) => blocks.map((block) => block.text ?? "").join("\n");

export const rejects = (promise, code, message = /./) =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringMatching(message) });

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "snapcompact-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());

export const bytesIn = (dir) => filesIn(dir).reduce((sum, path) => sum + statSync(path).size, 0);

/** Returns a function that undoes it. */
export function flipByte(path, share = 0.5) {
  const whole = readFileSync(path);
  const changed = Buffer.from(whole);
  changed[Math.floor(whole.length * share)] ^= 1;
  writeFileSync(path, changed);
  return () => writeFileSync(path, whole);
}

/** Every page of a request. */
export async function recallAll(checkpoint, request, store) {
  const pages = [];
  for (let next = request; next; ) {
    const page = await recall(checkpoint, next, store);
    expect(page.text.length).toBeLessThanOrEqual(20_000);
    expect(page.text.split("\n").length).toBeLessThanOrEqual(200);
    pages.push(page.text);
    next = page.next;
  }
  return pages;
}

/** Runs `worker.mjs` in a process of its own, whose caches are empty, and gives the lines that it printed. */
export function inProcess(job, { wrapper = [], onLine } = {}) {
  const worker = fileURLToPath(new URL("worker.mjs", import.meta.url));
  const [command, ...args] = [...wrapper, process.execPath, worker, JSON.stringify(job)];
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  child.stdout.on("data", (data) => {
    output += data;
    onLine?.(child);
  });
  const lines = () => output.split("\n").slice(0, -1);
  return new Promise((resolve) => child.on("close", () => resolve(lines().map((line) => JSON.parse(line)))));
}
