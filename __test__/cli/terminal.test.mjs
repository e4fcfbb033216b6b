import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { resolveShape, shapes } from "../../index.js";
import { FABLE, MAIN, run, runJson } from "./run.mjs";
import { filesIn, scratch, scratchFile } from "./scratch.mjs";
import { assistant, EXAMPLE, session, toolRun, user } from "./sessions.mjs";

describe("arguments", () => {
  test.each(["compact", "render", "recall", "view", "shapes"])("%s has help, and is in the list", (name) => {
    expect(run([name, "--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(`^Usage: snapcompact ${name}`),
    });
    expect(run(["--help"]).stdout).toContain(`\n  ${name} `);
  });

  test("--version", () => {
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
    expect(run(["--version"]).stdout).toBe(`${version}\n`);
  });

  test.each([
    [["squash"], 2, '"squash" is not a command'],
    [["compact"], 2, "An argument is missing"],
    [["compact", EXAMPLE, "more"], 2, '"more" is one argument too many'],
    [["compact", EXAMPLE, "--fast"], 2, "--fast"],
    [["compact", EXAMPLE, "--max-tokens", "20k"], 2, '--max-tokens is "20k"'],
    [["compact", EXAMPLE, "--shape", "round"], 2, "round"],
    [["compact", EXAMPLE, "--mask", ""], 2, "--mask is empty"],
    [["render", "notes.md", "--encoding", "runes"], 2, '--encoding is "runes"'],
    [["recall", ".", "find"], 2, '"find" is not an action'],
    [["recall", ".", "search", "two", "words"], 2, "Quote a TEXT"],
    [["recall", ".", "read", "--lines", "3"], 2, "--lines needs"],
    [["compact", "gone.jsonl"], 3, "gone.jsonl: no such file"],
    [["compact", "."], 3, "directory"],
    [["compact", "notes.md"], 3, "notes.md is not a Pi or OMP session"],
    [["view", "new.jsonl"], 3, "has no messages"],
    [["recall", "."], 3, "Give a folder that"],
    [["compact", EXAMPLE, "--out", "notes.md"], 1, "Cannot write to notes.md"],
  ])("mistake %# exits with its code, says why in JSON too, and writes nothing", (args, code, why) => {
    const cwd = scratch({ "notes.md": "# Notes\n", "new.jsonl": session([]) });
    const before = filesIn(cwd);
    const { status, stdout, stderr } = run([...args, "--json"], { cwd });
    expect({ status, stderr }).toEqual({ status: code, stderr: expect.stringContaining(why) });
    expect(stderr).toBe(`snapcompact: ${JSON.parse(stdout).error.message}\n`);
    expect(filesIn(cwd)).toEqual(before);
  });
});

test("shapes lists them all, and marks the model's own", () => {
  const result = runJson(["shapes", ...FABLE]);
  expect(result.shapes.map(({ name }) => name)).toEqual(Object.keys(shapes()));
  expect(result.auto).toEqual(resolveShape({ id: FABLE[1] }));
  expect(run(["shapes", ...FABLE]).stdout.match(/\S+ \* /g)).toEqual(["sans9 * "]);
});

describe("the terminal", () => {
  const ESCAPES = "A\x1b]52;c;aGk=\x07\x1b[2J\x9b31m\x08\x7f\rB\u202eC";
  const ACTIVE = /[^\P{Cc}\t\n]|\u202e/u;

  test("no text from a session, and no file name, reaches it as an escape sequence", () => {
    const entries = [
      user(ESCAPES),
      ...toolRun("c", ESCAPES, ESCAPES),
      assistant(ESCAPES, { model: ESCAPES }),
      { type: "session_info", name: ESCAPES },
    ];
    const file = scratchFile(session(entries));
    const out = scratch();
    const commands = [
      [0, "compact", file, "--force", "--out", out],
      [0, "recall", out, "list"],
      [0, "recall", out, "read"],
      [0, "recall", out, "search", "C"],
      [0, "view", out],
      [3, "compact", ESCAPES],
    ];
    for (const [code, ...args] of commands) {
      for (const { status, stdout, stderr } of [run(args), run([...args, "--json"])]) {
        expect(status, stderr).toBe(code);
        expect(stdout + stderr).not.toMatch(ACTIVE);
      }
    }
    expect(run(["view", out, "--out", "-"]).stdout).not.toMatch(ACTIVE);
    expect(readFileSync(`${out}/001-text.txt`, "utf8")).not.toMatch(ACTIVE);
    expect(runJson(["view", out]).model).toBe(ESCAPES);
  });

  test("long work shows progress on standard error", async () => {
    const child = spawn(process.execPath, [MAIN, "compact", "-", "--json", "--out", scratch()]);
    const bytes = readFileSync(EXAMPLE);
    child.stdin.write(bytes.subarray(0, 1000));
    expect(String(await once(child.stderr, "data"))).toBe("Reading...\n");
    child.stdin.end(bytes.subarray(1000));
    expect(JSON.parse(await text(child.stdout)).frames).toBeGreaterThan(0);
  });

  test("a reader that closes the pipe ends the command quietly", async () => {
    const child = spawn(process.execPath, [MAIN, "view", EXAMPLE, "--quiet", "--out", "-"]);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
  });
});
