import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import { beforeEach, expect, test } from "vitest";

const TOOL = fileURLToPath(new URL("../../tools/reading-test.mjs", import.meta.url));

let cwd;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), "snapcompact-"));
  return () => rmSync(cwd, { recursive: true });
});

const tool = (args, input) => spawnSync(process.execPath, [TOOL, ...args], { cwd, input, encoding: "utf8" });
const scored = (reply) => JSON.parse(tool(["score", "pages", "--json"], reply).stdout);

function make(dir, ...args) {
  expect(tool(["make", dir, "--seed", "5", "--pages", "2", ...args])).toMatchObject({ status: 0, stderr: "" });
  const { pages } = JSON.parse(readFileSync(join(cwd, `${dir}.answers.json`), "utf8"));
  return { pages, probes: pages.flatMap((page) => page.probes) };
}

test("the reader's folder holds full pages and the names, and no answer", async () => {
  const { pages, probes } = make("pages", "--shape", "sans9");
  expect(readdirSync(join(cwd, "pages")).sort()).toEqual(["INSTRUCTIONS.txt", "page-1.png", "page-2.png"]);
  const instructions = readFileSync(join(cwd, "pages", "INSTRUCTIONS.txt"), "utf8");
  expect(new Set(probes.map(({ name }) => name)).size).toBe(48);
  expect(probes.filter(({ name, value }) => !instructions.includes(name) || instructions.includes(value))).toEqual([]);
  for (const { file, text, probes } of pages) {
    const { width, height } = await sharp(join(cwd, "pages", file)).metadata();
    expect([width, height]).toSatisfy((sides) => sides.every((side) => side > 1040 && side <= 1092));
    const places = probes.map(({ value }) => text.indexOf(value) / text.length);
    expect([Math.min(...places), 1 - Math.max(...places)]).toSatisfy((ends) =>
      ends.every((end) => end > 0 && end < 0.1),
    );
  }
  make("again", "--shape", "sans9");
  expect(readFileSync(join(cwd, "again", "page-2.png"))).toEqual(readFileSync(join(cwd, "pages", "page-2.png")));
});

test("a reply is scored by exact match, in any layout", () => {
  const { probes } = make("pages");
  const reply = (line) => probes.map(line).join("\n");
  expect(scored(reply(({ name, value }) => `| **${name}** | \`${value}\` |\r`)).exact).toBe(48);
  expect(scored(JSON.stringify(Object.fromEntries(probes.map(({ name, value }) => [name, value])))).exact).toBe(48);
  expect(scored(reply(({ name, value }) => `${name}=${value}0 or ${value}`)).exact).toBe(0);
  expect(scored(reply(({ name }, index) => `${name}=${probes.at(index - 1).value}`)).exact).toBe(0);

  const [changed, longer, missing] = probes.filter(({ kind }) => kind === "digits");
  const wrong = new Map([
    [changed, `Z${changed.value.slice(1)}`],
    [longer, `${longer.value}x`],
    [missing, "?"],
  ]);
  const flawed = reply((probe) => `${probe.name}=${wrong.get(probe) ?? probe.value}`);
  const result = scored(flawed);
  expect(result.kinds.digits).toEqual({ exact: 13, asked: 16 });
  expect(result.confusions).toEqual({ [`${changed.value[0]}>Z`]: 1, ">x": 1 });
  writeFileSync(join(cwd, "reply.txt"), flawed);
  expect(tool(["score", "pages", "reply.txt"]).stdout).toMatch(/45\/48 exact.*characters per token.*not given/s);
});

test("pages take a shape as JSON, a text file, CJK and a scale", async () => {
  writeFileSync(join(cwd, "own.txt"), `\ufeffthe first line\r\n${"long ".repeat(5000)}\r\n`);
  const shape = JSON.stringify({ font: "sans", size: 12, pitch: 14, width: 2000 });
  const { pages, probes } = make("pages", "--shape", shape, "--text", "own.txt", "--cjk", "--scale", "0.5");
  expect(pages.map(({ text }) => text).join("")).toSatisfy(
    (text) => text.includes("long long") && !/[\r\ufeff]/.test(text),
  );
  expect(probes.filter(({ value }) => /^\p{Script=Han}+$/u.test(value))).toHaveLength(12);
  expect((await sharp(join(cwd, "pages", "page-1.png")).metadata()).width).toBeLessThanOrEqual(546);
});

test.each([
  [["make", "pages", "--pages", "0"], "--pages is 0"],
  [["make", "pages", "--shape", "sans1"], "sans1"],
  [["make", ".."], "not empty"],
  [["score", "pages"], "pages.answers.json"],
  [["draw"], "Usage"],
])("%j fails with a message", (args, message) => {
  expect(tool(args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
