import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { run } from "./run.mjs";
import { scratch } from "./scratch.mjs";
import { EXAMPLE } from "./sessions.mjs";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const manual = read("docs/cli.md");
const wordsOf = (line) => line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
const checkout = () => scratch({ "examples/session.jsonl": readFileSync(EXAMPLE), LICENSE: read("LICENSE") });

test("each command in the manual runs", () => {
  const cwd = checkout();
  const commands = manual.match(/(?<=^snapcompact ).*/gm);
  expect(commands.length).toBeGreaterThan(5);
  for (const command of commands) {
    const { status, stderr } = run(wordsOf(command.replace(/ +#.*/, "")), { cwd });
    expect(status, `${command}: ${stderr}`).toBe(0);
  }
});

test("the manual names every option", () => {
  const help = ["compact", "render", "recall", "view", "shapes"].map((name) => run(["help", name]).stdout).join("");
  expect(help.match(/--[a-z-]+/g).filter((option) => !manual.includes(`\`${option}`))).toEqual([]);
});

test("the start script writes the viewer page", () => {
  const cwd = checkout();
  const { stdout } = run(wordsOf(JSON.parse(read("package.json")).scripts.start).slice(2), { cwd });
  expect(readFileSync(`${cwd}/${/open (\S+)/.exec(stdout)[1]}`, "utf8")).toContain("data:image/png;base64,");
});
