#!/usr/bin/env node
/** The blind reading test: draws pages with planted values, and scores what a reader makes of them. */
import { randomInt } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { drawTestPage } from "../dist/evaluation/page.js";
import { MAX_SETS, makeProbes, question, score } from "../dist/evaluation/probes.js";
import { Random } from "../dist/evaluation/random.js";
import { toolTraffic } from "../dist/evaluation/synthetic/traffic.js";

const USAGE = `Usage:
  node tools/reading-test.mjs make DIR [--shape NAME|JSON] [--seed N] [--pages N] [--text FILE] [--cjk] [--scale X]
  node tools/reading-test.mjs score DIR [REPLY] [--json]
  node tools/reading-test.mjs ocr DIR

make   writes page-N.png and INSTRUCTIONS.txt to DIR, which is all that the reader may see,
       and the answers to DIR.answers.json (or --answers FILE)
       --shape  default sans9          --seed  default a fresh one      --pages  1 to ${MAX_SETS}, default 4
       --text   fill from this file    --cjk   add CJK text and values  --scale  shrink the pages, 0.1 to 1
score  scores the reply in the file REPLY, or on standard input, by exact match
ocr    prints Tesseract's reading of the pages, as a reply for score`;

/** Every Claude model takes a page of this size unscaled, for 1,521 tokens. */
const READER = { model: { id: "claude-fable-5" }, frameSize: 1092 };

/** A longer line is split, so that the page fills and its values spread. */
const LINE_PIECES = /.{1,200}|^$/gsu;

const readText = (file) => new TextDecoder().decode(readFileSync(file));
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function number(flag, text, isValid, valid) {
  if (text.trim() !== "" && isValid(Number(text))) return Number(text);
  throw new Error(`--${flag} is ${text}; give ${valid}.`);
}

/** Goes round a file's lines for ever, from a random one. */
function* fileLines(random, text) {
  const lines = text.split(/\r?\n/).flatMap((line) => line.match(LINE_PIECES));
  for (let index = random.int(0, lines.length - 1); ; index++) yield { text: lines[index % lines.length], dim: true };
}

async function make(dir, { shape: shapeText = "sans9", answers, cjk, ...flags }) {
  const shape = shapeText.trimStart().startsWith("{") ? { ...JSON.parse(shapeText), width: undefined } : shapeText;
  const seed = number("seed", flags.seed ?? String(randomInt(2 ** 32)), Number.isSafeInteger, "an integer");
  const inRange = (count) => Number.isInteger(count) && count >= 1 && count <= MAX_SETS;
  const count = number("pages", flags.pages ?? "4", inRange, `an integer from 1 to ${MAX_SETS}`);
  const scale = number("scale", flags.scale ?? "1", (factor) => factor >= 0.1 && factor <= 1, "0.1 to 1");
  const text = flags.text === undefined ? undefined : readText(flags.text);
  if (text?.trim() === "") throw new Error(`${flags.text} holds no text.`);
  mkdirSync(dir, { recursive: true });
  if (readdirSync(dir).length > 0) throw new Error(`${dir} is not empty; give a new folder.`);

  const random = new Random(seed);
  const pages = [];
  for (let index = 0; index < count; index++) {
    // A generator of its own gives a page the same values in every shape.
    const own = new Random(random.int(0, 2 ** 32 - 1));
    const probes = makeProbes(own, index, cjk);
    const filler = text === undefined ? toolTraffic(own, cjk) : fileLines(own, text);
    const { frame, text: printed } = await drawTestPage(own, filler, probes, { ...READER, shape });
    const file = `page-${index + 1}.png`;
    const png = Buffer.from(frame.data, "base64");
    writeFileSync(join(dir, file), scale === 1 ? png : await (await import("./resize.mjs")).resize(png, scale));
    pages.push({ file, chars: frame.chars, tokens: frame.tokens, bytes: frame.data.length, probes, text: printed });
  }
  const instructions = [
    "Look at each picture once, as it is: do not crop it, enlarge it or run a program on it. Open no other file.",
    ...pages.map(({ file, probes }) => `## ${file}\n${question(probes, file)}`),
  ];
  writeFileSync(join(dir, "INSTRUCTIONS.txt"), `${instructions.join("\n\n")}\n`);
  writeFileSync(answers, `${JSON.stringify({ shape, seed, scale, pages }, null, 2)}\n`);
  console.log(`Pages and instructions: ${dir}\nAnswers: ${answers}\nSeed ${seed}. ${describeDensity(density(pages))}`);
}

function density(pages) {
  const chars = sum(pages, (page) => page.chars);
  return {
    charsPerToken: chars / sum(pages, (page) => page.tokens),
    bytesPerChar: sum(pages, (page) => page.bytes) / chars,
  };
}

function describeDensity({ charsPerToken, bytesPerChar }) {
  return `${charsPerToken.toFixed(2)} characters per token, ${bytesPerChar.toFixed(2)} base64 bytes per character.`;
}

/** The stretches that differ: each character when the lengths agree, else all between the common start and end. */
function confusions({ value, answer }) {
  if (answer === "") return [];
  const [wanted, got] = [[...value], [...answer]];
  if (wanted.length === got.length) return wanted.flatMap((char, at) => (char === got[at] ? [] : `${char}>${got[at]}`));
  for (const take of ["shift", "pop"]) {
    const end = take === "shift" ? 0 : -1;
    while (wanted.length > 0 && wanted.at(end) === got.at(end)) for (const side of [wanted, got]) side[take]();
  }
  return [`${wanted.join("")}>${got.join("")}`];
}

function tally(readings, key) {
  const groups = {};
  for (const reading of readings) {
    groups[reading[key]] ??= { exact: 0, asked: 0 };
    groups[reading[key]].exact += Number(reading.exact);
    groups[reading[key]].asked += 1;
  }
  return groups;
}

function scoreReply(_dir, { answers, json }, replyFile = 0) {
  const { shape, seed, scale, pages } = JSON.parse(readText(answers));
  const probes = pages.flatMap(({ file, probes }) => probes.map((probe) => ({ ...probe, file })));
  const readings = score(probes, readText(replyFile));
  const misses = readings.filter(({ exact }) => !exact);
  const counts = new Map();
  for (const confusion of misses.flatMap(confusions)) counts.set(confusion, (counts.get(confusion) ?? 0) + 1);
  const result = {
    shape,
    seed,
    scale,
    exact: readings.length - misses.length,
    asked: readings.length,
    ...density(pages),
    pages: tally(readings, "file"),
    kinds: tally(readings, "kind"),
    confusions: Object.fromEntries([...counts].sort((a, b) => b[1] - a[1])),
    misses: misses.map(({ name, value, answer }) => ({ name, value, answer })),
  };
  console.log(json ? JSON.stringify(result, null, 2) : describeScore(result));
}

function describeScore(result) {
  const { shape, seed, scale, exact, asked, pages, kinds, confusions, misses } = result;
  const list = (groups, show) => Object.entries(groups).map(show).join(", ") || "none";
  const share = ([name, group]) => `${name} ${group.exact}/${group.asked}`;
  return [
    `${JSON.stringify(shape)}, seed ${seed}, scale ${scale}: ${exact}/${asked} exact (${((100 * exact) / asked).toFixed(1)}%)`,
    describeDensity(result),
    `Pages: ${list(pages, share)}`,
    `Kinds: ${list(kinds, share)}`,
    `Confusions (printed>read): ${list(confusions, ([confusion, count]) => `${confusion} x${count}`)}`,
    ...misses.map(({ name, value, answer }) => `  ${name}: ${value} ${answer ? `read as ${answer}` : "not given"}`),
  ].join("\n");
}

async function ocrPages(dir) {
  const { hasTesseract, ocr, TESSERACT_MISSING } = await import("./tesseract.mjs");
  if (!hasTesseract()) throw new Error(`${TESSERACT_MISSING}.`);
  for (const file of readdirSync(dir).filter((name) => name.endsWith(".png"))) {
    console.log(await ocr(readFileSync(join(dir, file), "base64")));
  }
}

const COMMANDS = new Map([
  ["make", make],
  ["score", scoreReply],
  ["ocr", ocrPages],
]);

try {
  const flags = (type, names) => Object.fromEntries(names.map((name) => [name, { type }]));
  const options = {
    ...flags("string", ["shape", "seed", "pages", "text", "scale", "answers"]),
    ...flags("boolean", ["cjk", "json", "help"]),
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, dir, reply] = positionals;
  if (values.help) console.log(USAGE);
  else if (!COMMANDS.has(command) || dir === undefined) throw new Error(USAGE);
  else await COMMANDS.get(command)(dir, { answers: `${resolve(dir)}.answers.json`, ...values }, reply);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
