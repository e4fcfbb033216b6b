import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { renderFrames } from "../../index.js";
import { FABLE, run, runJson } from "./run.mjs";
import { scratch, scratchFile } from "./scratch.mjs";
import { PIXEL } from "./sessions.mjs";

const TEXT = "def café():\n\treturn 'naïve'\n";
const hashes = (frames) => frames.map(({ sha256 }) => sha256);
const drawn = (args, options) => hashes(runJson(["render", ...args, "--out", scratch()], options).blocks);

test("draws a file as the API draws its text, and a shorter rerun leaves no stale frame", async () => {
  const long = Array.from({ length: 3000 }, (_, n) => `line ${n} of the log\n`).join("");
  const out = scratch();
  const options = { model: { id: FABLE[1] }, shape: "sans13", frameSize: 840, banner: "Log", secrets: ["line 7 "] };
  const flags = [...FABLE, "--shape", "sans13", "--frame-size", "840", "--banner", "Log", "--mask", "line 7 "];
  const { blocks, tokens } = runJson(["render", scratchFile(long, "a.log"), ...flags, "--out", out]);
  const frames = await renderFrames(long, options);
  expect(frames.length).toBeGreaterThan(2);
  expect(blocks.map(({ file }) => readFileSync(join(out, file), "base64"))).toEqual(frames.map(({ data }) => data));
  expect(tokens).toBe(frames.reduce((sum, frame) => sum + frame.tokens, 0));

  runJson(["render", "--out", out], { input: "short" });
  expect(readdirSync(out).sort()).toEqual(["001-frame.png", "snapcompact.json"]);
});

test.each([
  ["a byte order mark", `\ufeff${TEXT}`, []],
  ["CRLF", TEXT.replaceAll("\n", "\r\n"), []],
  ["CR", TEXT.replaceAll("\n", "\r"), []],
  ["mixed line ends", TEXT.replace("\n", "\r\n"), []],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le"), []],
  ["a named encoding", Buffer.from(TEXT, "latin1"), ["--encoding", "windows-1252"]],
])("%s gives the same frames, from a file or a pipe", async (_, content, flags) => {
  const clean = hashes(await renderFrames(TEXT));
  expect(drawn([scratchFile(content, "a.txt"), ...flags])).toEqual(clean);
  expect(drawn(flags, { input: content })).toEqual(clean);
});

test.each([
  ["a legacy encoding", Buffer.from(TEXT, "latin1"), "--encoding"],
  ["UTF-16 with no mark", Buffer.from("plain", "utf16le"), "--encoding"],
  ["an image", Buffer.from(PIXEL, "base64"), "is not UTF-8 text"],
  ["white space", " \n", "no text to draw"],
])("%s is refused with the cause", (_, input, cause) => {
  const cwd = scratch();
  expect(run(["render"], { input, cwd })).toMatchObject({ status: 3, stderr: expect.stringContaining(cause) });
  expect(readdirSync(cwd)).toEqual([]);
});
