/** Tesseract as a stand-in for a vision model: a real reader that knows nothing of how frames are drawn. */
import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { resize } from "./resize.mjs";

export const TESSERACT_MISSING = "Tesseract is not installed (Debian: apt-get install tesseract-ocr)";

/** Tesseract is trained on print, whose letters are 20 to 30 px high. */
const ENLARGEMENT = 3;

/** What the reader offers when asked for a summary. */
const SUMMARY_CHARS = 4000;

export function hasTesseract() {
  const { stdout } = spawnSync("tesseract", ["--list-langs"], { encoding: "utf8" });
  return /^eng$/m.test(stdout ?? "");
}

/** Reads a base64 PNG. A `scale` under 1 shrinks it first, as some providers do. */
export async function ocr(base64, { scale = 1, signal } = {}) {
  const image = await resize(await resize(Buffer.from(base64, "base64"), scale), ENLARGEMENT / scale);
  // Its threads slow it down on a busy machine.
  const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
  const flags = ["--psm", "6", "--dpi", "300", "-c", "tessedit_do_invert=0"];
  const run = promisify(execFile)("tesseract", ["stdin", "stdout", ...flags], { env, signal });
  // A child that stops early is reported by its exit, not by the broken pipe.
  run.child.stdin.on("error", () => {}).end(image);
  return (await run).stdout;
}

/**
 * Answers a request of `calibrate` or `benchmark`, whose last block is the question. It replies with all that it sees
 * in the images, and with the lines of text that hold a name that was asked for. Its summary is the start of the text.
 */
export async function readWithTesseract(blocks, options) {
  const names = blocks.at(-1).text?.match(/^[a-z]+[A-Z][a-z]+$/gm);
  const relevant = (text) =>
    names ? text.split("\n").filter((line) => names.some((name) => line.includes(name))) : text.slice(0, SUMMARY_CHARS);
  const seen = [];
  for (const [index, block] of blocks.entries()) {
    if (block.type === "image") seen.push(await ocr(block.data, options));
    else if (index < blocks.length - 1) seen.push(relevant(block.text));
  }
  return seen.flat().join("\n");
}
