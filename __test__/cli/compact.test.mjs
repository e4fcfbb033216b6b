import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replay } from "../../index.js";
import { FABLE, MAIN, run, runJson } from "./run.mjs";
import { filesIn, scratch, scratchFile } from "./scratch.mjs";
import { assistant, EXAMPLE, message, PIXEL, session, toolRun, user } from "./sessions.mjs";

const compactTo = (out, ...more) => runJson(["compact", EXAMPLE, ...FABLE, "--out", out, ...more]);
const numbered = (folder) =>
  readdirSync(folder)
    .filter((name) => /^\d/.test(name))
    .sort();
const everyFile = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const unix = process.platform !== "win32";

describe("compact", () => {
  test("writes the blocks in reading order, with a checkpoint that replays them", async () => {
    const out = join(scratch(), "new", "out");
    const result = compactTo(out);
    expect(result.frames).toBeGreaterThanOrEqual(3);
    expect(result.tokens).toBeLessThan(result.sourceTokens / 3);
    expect(result).toMatchObject({ model: "claude-fable-5", shape: "sans9", omitted: [], warnings: [] });
    expect(numbered(out)).toEqual(result.blocks.map(({ file }) => file));

    const checkpoint = JSON.parse(readFileSync(join(out, "checkpoint.json"), "utf8"));
    const { blocks } = await replay(checkpoint, { dir: join(out, "store") });
    const written = numbered(out).map((name) =>
      readFileSync(join(out, name), name.endsWith("txt") ? "utf8" : "base64"),
    );
    expect(written).toEqual(blocks.map((block) => block.data ?? block.text));
  });

  test("prints tokens before and after, for the session's own model, from standard input", () => {
    const cwd = scratch();
    const { stdout, status } = run(["compact", "-"], { cwd, input: readFileSync(EXAMPLE) });
    const { sourceTokens, tokens } = compactTo(scratch());
    expect(status).toBe(0);
    expect(stdout).toMatch(new RegExp(`Before +${sourceTokens.toLocaleString("en")} +tokens`));
    expect(stdout).toMatch(new RegExp(`After +${tokens.toLocaleString("en")} +tokens, \\d+% fewer`));
    expect(existsSync(join(cwd, "snapcompact-out", "view.html"))).toBe(true);
  });

  test("keeps to a budget, and says what it left out", () => {
    const out = scratch();
    const { frames, tokens, omitted } = compactTo(out, "--max-frames", "1", "--max-tokens", "6000");
    expect([frames <= 1, tokens <= 6000, omitted.length > 0]).toEqual([true, true, true]);
    expect(run(["view", out]).stdout).toMatch(/Omitted or shortened.*tool output \(\d+\)/);
  });

  test("prints paths relative to the session's folder, and carries its pictures", () => {
    const read = { type: "toolCall", id: "r", name: "read", arguments: { path: "/app/src/main.ts" } };
    const picture = message({ role: "user", content: [{ type: "image", mimeType: "image/png", data: PIXEL }] });
    const out = scratch();
    const file = scratchFile(session([picture, message({ role: "assistant", content: [read] })]));
    const { blocks } = runJson(["compact", file, ...FABLE, "--force", "--out", out]);
    const contentOf = (type, encoding) =>
      blocks.filter((block) => block.type === type).map((block) => readFileSync(join(out, block.file), encoding));
    expect(contentOf("text", "utf8").join("")).toMatch(/(?<!\/app\/)src\/main\.ts/);
    expect(contentOf("picture", "base64")).toEqual([PIXEL]);
  });

  test("a session too small to gain exits with 4 and leaves nothing", () => {
    const cwd = scratch({ "s.jsonl": session([user("Hello"), assistant("Hello.")]) });
    expect(run(["compact", "s.jsonl", "--out", "a/b"], { cwd })).toMatchObject({
      status: 4,
      stderr: expect.stringContaining("--force"),
    });
    expect(readdirSync(cwd)).toEqual(["s.jsonl"]);
  });

  test("says what an earlier summary hides, and reads it on request", () => {
    const summary = { type: "compaction", summary: "They agreed on a port.", firstKeptEntryId: "e2" };
    const file = scratchFile(session([user("Use port 8123."), user("Go on."), summary]));
    const out = scratch();
    expect(run(["compact", file, "--force", "--out", out]).stderr).toMatch(/took 1 message out.*--full-history/);
    expect(run(["recall", out, "read"]).stdout).toContain("They agreed on a port.");
    expect(run(["compact", file, "--force", "--full-history", "--out", out]).stderr).toBe("");
    expect(run(["recall", out, "read"]).stdout).toContain("Use port 8123.");
  });
});

describe("the output folder", () => {
  test("a rerun leaves no stale frame, and keeps every other file", () => {
    const out = scratch({ "notes.txt": "mine", "999-frame.png": "mine", "photos/a.png": "mine" });
    compactTo(out);
    writeFileSync(join(out, "store", "mine.txt"), "mine");
    const { blocks } = compactTo(out, "--max-frames", "0");
    expect(numbered(out)).toEqual([...blocks.map(({ file }) => file), "999-frame.png"]);
    expect(blocks.every(({ type }) => type === "text")).toBe(true);
    expect(everyFile(out).filter((path) => readFileSync(path, "utf8") === "mine")).toHaveLength(4);
  });

  test("a rerun with --mask leaves the secret in no file, and no frame that view drew", () => {
    const [out, clean] = [scratch(), scratch()];
    compactTo(out);
    runJson(["view", out, "--shape", "sans13"]);
    for (const folder of [out, clean]) compactTo(folder, "--mask", "webhook");
    expect(everyFile(out).filter((path) => readFileSync(path).includes("webhook"))).toEqual([]);
    expect(everyFile(out)).toHaveLength(everyFile(clean).length);
  });

  test.each(["001-text.txt", "view.html", "checkpoint.json", "snapcompact.json", "store/key"])(
    "a user's %s stops the run before anything changes",
    (name) => {
      const out = scratch({ [name]: "mine" });
      expect(run(["compact", EXAMPLE, "--out", out])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("was not written by snapcompact"),
      });
      expect(everyFile(out).map((path) => readFileSync(path, "utf8"))).toEqual(["mine"]);
    },
  );

  test("a page that view left there is replaced", () => {
    const out = scratch();
    runJson(["view", scratchFile(session([user("Hello")])), "--out", out]);
    expect(readFileSync(compactTo(out).viewer, "utf8")).toContain("Since Thursday");
  });

  test("an edited manifest cannot name other files for removal", () => {
    const files = ["notes.txt", "../outside.txt", "store/../notes.txt"];
    const manifest = JSON.stringify({ generator: "snapcompact", files });
    const parent = scratch({ "outside.txt": "mine", "out/notes.txt": "mine", "out/snapcompact.json": manifest });
    compactTo(join(parent, "out"));
    expect([existsSync(join(parent, "outside.txt")), existsSync(join(parent, "out/notes.txt"))]).toEqual([true, true]);
  });

  test("a failed rerun leaves the last result whole", () => {
    const out = scratch();
    compactTo(out);
    const before = filesIn(out);
    expect(run(["compact", scratchFile(session([user("Hello")])), "--out", out]).status).toBe(4);
    expect(filesIn(out)).toEqual(before);
    expect(run(["recall", out]).status).toBe(0);
  });

  test("it can be moved", () => {
    const parent = scratch();
    compactTo(join(parent, "a"));
    renameSync(join(parent, "a"), join(parent, "b"));
    expect(run(["recall", join(parent, "b"), "read", "1"]).stdout).toContain("Since Thursday's release");
  });

  test("a killed run's leftovers are cleared, and a live run's are respected", () => {
    const dead = `.snapcompact-${spawnSync(process.execPath, ["-e", ""]).pid}`;
    const out = scratch({ [`${dead}/002-frame.png`]: "stale" });
    compactTo(out);
    expect(existsSync(join(out, dead))).toBe(false);
    mkdirSync(join(out, `.snapcompact-${process.pid}`));
    expect(run(["compact", EXAMPLE, "--out", out]).stderr).toContain(`Process ${process.pid} is writing`);
  });

  test.runIf(unix)("its files are private, and none is written through a link", () => {
    const out = scratch();
    const mine = scratchFile("mine");
    compactTo(out);
    symlinkSync(mine, join(out, "link"));
    renameSync(join(out, "link"), join(out, "001-text.txt"));
    compactTo(out);
    expect(readFileSync(mine, "utf8")).toBe("mine");
    expect(everyFile(out).filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test.runIf(unix)("Ctrl-C exits with 130 and leaves nothing", async () => {
    const runs = Array.from({ length: 8000 }, (_, n) => toolRun(`c${n}`, "make", `line ${n} `.repeat(300)));
    const [file, out] = [scratchFile(session(runs.flat())), scratch()];
    const child = spawn(process.execPath, [MAIN, "compact", file, ...FABLE, "--out", out]);
    const watcher = watch(out);
    await once(watcher, "change");
    watcher.close();
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
    expect(readdirSync(out)).toEqual([]);
  });
});
