/** Runs the examples of docs/evaluation.md as they are written. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeEach, expect, test } from "vitest";
import * as snapcompact from "../../index.js";
import { hasTesseract, TESSERACT_MISSING } from "../../tools/tesseract.mjs";
import { scriptedReader } from "./scripted-reader.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const page = readFileSync(join(root, "docs/evaluation.md"), "utf8");
const example = (language) => page.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s"))[1];

let cwd;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), "snapcompact-"));
  return () => rmSync(cwd, { recursive: true });
});

test("the harness example calibrates, saves and benchmarks", async () => {
  const printed = [];
  const scope = {
    snapcompact,
    model: { id: "some-vision-model" },
    file: join(cwd, "calibrations.json"),
    ask: scriptedReader(),
    console: { log: (text) => printed.push(text) },
  };
  const AsyncFunction = (async () => {}).constructor;
  await new AsyncFunction(...Object.keys(scope), example("js").replace(/^import .*/, ""))(...Object.values(scope));
  expect(printed.join("\n")).toMatch(/^Up to 8 requests.* reads sans9.* frames? of sans9.*values recalled/s);
});

test("the reading test's commands give a score", ({ skip }) => {
  skip(!hasTesseract(), TESSERACT_MISSING);
  skip(process.platform === "win32", "the example is for a POSIX shell");
  symlinkSync(join(root, "tools"), join(cwd, "tools"));
  expect(execFileSync("sh", ["-ec", example("sh")], { cwd, encoding: "utf8" })).toMatch(/: [1-9]\d?\/24 exact/);
});
