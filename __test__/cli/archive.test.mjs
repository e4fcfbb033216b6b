import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { FABLE, run, runJson } from "./run.mjs";
import { filesIn, scratch, scratchFile } from "./scratch.mjs";
import { EXAMPLE, session, toolRun, user } from "./sessions.mjs";

const LINES = Array.from({ length: 900 }, (_, n) => `entry-${n}-end`);

function archive(file, ...flags) {
  const out = scratch();
  return runJson(["compact", file, ...FABLE, "--force", "--out", out, ...flags]);
}

describe("recall", () => {
  let out;
  const entriesIn = (text) => text.match(/entry-\d+-end/g);
  beforeAll(() => {
    out = archive(
      scratchFile(session([user("Build it."), ...toolRun("c", "make", LINES.join("\n")), user("Use --no-cache.")])),
    ).out;
  });

  test("lists by default, and reads one turn", () => {
    expect(run(["recall", out]).stdout).toMatch(/Build it.*make.*no-cache/s);
    const { stdout } = run(["recall", out, "read", "1"]);
    expect([stdout.includes("Build it."), stdout.includes("no-cache")]).toEqual([true, false]);
  });

  test("finds what the frames cut, and text that starts with a dash", () => {
    expect(runJson(["recall", out, "search", "entry-450-"]).text).toContain("entry-450-end");
    expect(run(["recall", out, "search", "--", "--no-cache"]).stdout).toContain("Use --no-cache.");
  });

  test("reads a range of lines", () => {
    expect(entriesIn(run(["recall", out, "read", "2", "--lines", "100-109"]).stdout)).toHaveLength(10);
  });

  test("--all gives every line once", () => {
    expect(entriesIn(run(["recall", out, "read", "1-", "--all"]).stdout)).toEqual(LINES);
    expect(entriesIn(runJson(["recall", out, "read", "--all"]).text)).toEqual(LINES);
  });

  test("--all does not break a line that is longer than a page", () => {
    const line = LINES.join(" ").repeat(4);
    const args = ["recall", archive(scratchFile(session([user(line)]))).out, "read", "--all"];
    expect([run(args).stdout.includes(line), runJson(args).text.includes(line)]).toEqual([true, true]);
  });

  test("the cursor that a page names gives the next one", () => {
    const first = run(["recall", out, "read"]);
    const second = run(["recall", out, "read", "--cursor", /--cursor (\S+)/.exec(first.stderr)[1]]);
    const seen = entriesIn(first.stdout + second.stdout);
    expect(seen.length).toBeGreaterThan(300);
    expect(seen).toEqual(LINES.slice(0, seen.length));
  });

  test.each([
    ["edited", (text) => text.replace(/"tokens":\d+/, '"tokens":1')],
    ["cut off", (text) => text.slice(0, 40)],
    ["emptied", () => "null"],
  ])("a checkpoint that was %s exits with 5", (_, damage) => {
    const { out } = archive(scratchFile(session([user("Hello")])));
    const path = join(out, "checkpoint.json");
    writeFileSync(path, damage(readFileSync(path, "utf8")));
    expect([run(["recall", out]).status, run(["view", out]).status]).toEqual([5, 5]);
  });
});

describe("view", () => {
  test("a folder gives the page that compact wrote, as does its session", () => {
    const flags = ["--shape", "sans13", "--max-frames", "3"];
    const { out, viewer } = archive(EXAMPLE, ...flags);
    const page = readFileSync(viewer, "utf8");
    expect(run(["view", out, "--out", "-"]).stdout === page).toBe(true);
    const cwd = scratch();
    runJson(["view", EXAMPLE, ...FABLE, ...flags], { cwd });
    expect(Object.keys(filesIn(cwd))).toEqual(["snapcompact-view.html"]);
    expect(readFileSync(join(cwd, "snapcompact-view.html"), "utf8") === page).toBe(true);
  });

  test("refits a folder to another model", () => {
    const result = runJson(["view", archive(EXAMPLE).out, "--model", "gpt-5.5"]);
    expect(result).toMatchObject({ model: "gpt-5.5", shape: "8on22-bw" });
    expect(readFileSync(result.viewer, "utf8")).toContain("shape 8on22-bw · gpt-5.5");
  });

  test("never writes over a file that is not a viewer page", () => {
    const content = session([user("Hello")]);
    const file = scratchFile(content);
    expect(run(["view", file, "--out", file]).status).toBe(1);
    expect(readFileSync(file, "utf8")).toBe(content);
  });
});
