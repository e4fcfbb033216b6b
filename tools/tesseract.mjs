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

/** What Tesseract's English model makes of hex and decimal digits. */
const LOOK_ALIKES = { O: "0", o: "0", "@": "0", I: "1", l: "1", L: "1", i: "1", S: "5", s: "5", "/": "7", t: "f" };

/** Finds a name's value in text without spaces. As a model would, it reads a hex or decimal value as one. */
function findValue(name, text) {
  const value = text.match(new RegExp(`${name}\\W+([\\w@/]{7,14}?)(?:status|[^\\w@/])`, "i"))?.[1] ?? "?";
  const repaired = value.replace(/./g, (char) => LOOK_ALIKES[char] ?? char).toLowerCase();
  return /^(\d{7}|[\da-f]{12})$/.test(repaired) ? repaired : value;
}

/**
 * Answers a request of `calibrate` or `benchmark`, whose last block is the question, from the text and images before
 * it. Asked for a summary, it gives the start of what it saw.
 */
export async function readWithTesseract(blocks, options) {
  let seen = "";
  for (const block of blocks.slice(0, -1)) seen += block.type === "image" ? await ocr(block.data, options) : block.text;
  const names = blocks.at(-1).text.match(/^[a-z]+[A-Z][a-z]+$/gm);
  if (!names) return seen.slice(0, SUMMARY_CHARS);
  const packed = seen.replace(/\s/g, "");
  return names.map((name) => `${name}=${findValue(name, packed)}`).join("\n");
}
