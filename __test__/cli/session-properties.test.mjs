import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readSession } from "../../dist/session/index.js";
import { scratchFile } from "./scratch.mjs";
import { HEADER, jsonl, session, textsOf, user } from "./sessions.mjs";

const path = scratchFile("");
const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) };

function read(content, options) {
  writeFileSync(path, content);
  return readSession(path, options);
}

const check = (...parts) => fc.assert(fc.asyncProperty(...parts), RUNS);
const words = fc.array(fc.string({ unit: "binary", minLength: 1 }), { minLength: 1, maxLength: 12 });

/** Plays a user's actions, and keeps beside the file what the model sees after each entry. */
function play(actions) {
  const entries = [];
  const states = [];
  let tip = -1;
  for (const [action, pick] of actions) {
    const id = `e${entries.length + 1}`;
    const { seen = [], summary, all = [] } = states[tip] ?? {};
    const target = seen[pick % seen.length];
    const append = (entry, state) => {
      entries.push({ ...entry, parentId: tip === -1 ? null : `e${tip + 1}` });
      tip = states.push({ seen, summary, all, ...state }) - 1;
    };
    if (action === "say" || target === undefined) {
      append(user(id), { seen: [...seen, id], all: [...all, id] });
    } else if (action === "go back") {
      tip = (pick % (entries.length + 1)) - 1;
    } else if (action === "summarise") {
      const state = { summary: `S${id}`, seen: seen.slice(seen.indexOf(target)) };
      append({ type: "compaction", summary: state.summary, firstKeptEntryId: target }, state);
    } else if (action === "draw") {
      append({ type: "compaction", summary: "[snapcompact]", firstKeptEntryId: target });
    } else if (action === "remove") {
      const without = (ids) => ids.filter((each) => each !== target);
      append({ type: "context_edit", targetId: target, replacement: null }, { seen: without(seen), all: without(all) });
    } else {
      append({ type: "reset_boundary" }, { seen: [], summary: undefined });
    }
  }
  return { entries, ...states.at(-1) };
}

test("any history of branches, compactions and edits reads as what its model sees", () => {
  const action = fc.constantFrom("say", "say", "say", "go back", "summarise", "draw", "remove", "clear");
  return check(
    fc.array(fc.tuple(action, fc.nat(99)), { minLength: 1, maxLength: 40, size: "max" }),
    async (actions) => {
      const { entries, summary, seen, all } = play(actions);
      const result = await read(session(entries));
      expect(textsOf(result)).toEqual(summary ? [summary, ...seen] : seen);
      expect(result).toMatchObject({ retired: all.length - seen.length, warnings: [] });
      expect(textsOf(await read(session(entries), { fullHistory: true }))).toEqual(all);
    },
  );
});

test("any text survives any line ends, blank lines and marked encoding", () => {
  const ends = fc.constantFrom("\n", "\r\n", "\n\n", " \r\n\r\n", "\n\ufeff");
  return check(words, ends, fc.constantFrom("utf8", "utf16le"), async (texts, end, encoding) => {
    const result = await read(Buffer.from(`\ufeff${session(texts.map(user)).replaceAll("\n", end)}`, encoding));
    expect([textsOf(result), result.warnings]).toEqual([texts, []]);
  });
});

test("a file cut at any byte gives every whole line, and warns of the rest", () =>
  check(words, fc.nat(), fc.constantFrom("utf8", "utf16le"), async (texts, pick, encoding) => {
    const lines = `\ufeff${session(texts.map(user))}`.split("\n");
    const size = (count) => Buffer.byteLength(lines.slice(0, count).join("\n"), encoding);
    const cut = size(1) + (pick % (size(lines.length) - size(1)));
    // Half of a UTF-16 line end is damage to the line that it would have ended.
    fc.pre(encoding === "utf8" || lines.every((_, n) => size(n + 1) + 1 !== cut));
    const whole = texts.filter((_, n) => size(n + 2) <= cut);
    const result = await read(Buffer.from(lines.join("\n"), encoding).subarray(0, cut));
    expect(textsOf(result)).toEqual(whole);
    if (cut > size(whole.length + 1) + 4) expect(result.warnings).toEqual([expect.stringContaining("cut off")]);
  }));

test("breaking any one line loses that line alone, and never in silence", () =>
  check(words, fc.nat(), fc.nat(), async (texts, pickLine, pickLength) => {
    const lines = session(texts.map(user)).split("\n");
    const broken = pickLine % texts.length;
    lines[broken + 1] = lines[broken + 1].slice(0, 1 + (pickLength % (lines[broken + 1].length - 1)));
    const result = await read(lines.join("\n"));
    expect(textsOf(result)).toEqual(texts.toSpliced(broken, 1));
    expect(result.warnings).not.toEqual([]);
  }));

test("entries with fields of any type are read without a crash", () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("e1", "e2", "e3", 1, 2, null, "a/b"));
  const loose = (fields) => fc.record(fields, { requiredKeys: [] });
  const junkIn = (names) => Object.fromEntries(names.split(" ").map((name) => [name, junk]));
  const or = (...values) => fc.oneof(junk, { arbitrary: fc.constantFrom(...values), weight: 6 });
  const entry = loose({
    ...junkIn("id parentId summary firstKeptEntryId firstKeptEntryIndex targetId content data details model name"),
    type: or("message", "message", "compaction", "context_edit", "custom_message", "branch_summary", "model_change"),
    replacement: fc.oneof(junk, loose({ content: junk })),
    message: fc.oneof(junk, loose({ role: or("user", "assistant"), ...junkIn("content images model provider") })),
  });
  return check(loose(junkIn("cwd title version modelId")), fc.array(entry), async (header, entries) => {
    const { messages, cwd, title, model } = await read(jsonl([{ ...HEADER, ...header }, ...entries]));
    const strings = [cwd ?? "", title ?? "", model?.id ?? "", model?.provider ?? "", ...messages.map((m) => m.role)];
    expect(strings.filter((value) => typeof value !== "string")).toEqual([]);
  });
});

test("any bytes are refused with a reason", () =>
  check(
    fc.constantFrom("", "fffe", "feff", "efbbbf", "7b"),
    fc.uint8Array({ maxLength: 200 }),
    async (start, bytes) => {
      const refusal = { name: "InputError", code: expect.stringMatching(/^NOT_(A_SESSION|TEXT)$/) };
      await expect(read(Buffer.concat([Buffer.from(start, "hex"), bytes]))).rejects.toMatchObject(refusal);
    },
  ));
