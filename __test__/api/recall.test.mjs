import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, recall } from "../../index.js";
import { exchange, model, recallAll, rejects, session } from "./support.mjs";

const archive = async (messages, previous) => (await compact(messages, { model, previous, force: true })).checkpoint;
const numbered = (count) => Array.from({ length: count }, (_, index) => `row ${index + 1}`).join("\n");

test("reading gives back every character, over any number of pages", () => {
  const piece = fc.tuple(fc.string({ unit: "binary", maxLength: 12 }), fc.constantFrom("", "\n", "\r\n"), fc.nat(3000));
  const text = fc
    .array(piece, { maxLength: 4 })
    .map((pieces) => `.${pieces.map(([s, end, n]) => (s + end).repeat(n)).join("")}`);
  const property = fc.asyncProperty(text, text, text, async (said, command, output) => {
    const checkpoint = await archive(exchange(output, { command }), await archive([{ role: "user", content: said }]));
    const whole = (await recallAll(checkpoint, { action: "read" })).join("");
    expect(whole === `¶1 user:\n${said}\n¶2 call:\nbash\ncommand: ${command}\n¶2 out bash:\n${output}\n`).toBe(true);
  });
  return fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a list names each turn once, and a hit's line can be read", async () => {
  const checkpoint = await archive(exchange(numbered(500)), await archive(session(1, 300_000)));
  const last = checkpoint.segments[1][1];
  const listed = (await recallAll(checkpoint, { action: "list" })).join("").trimEnd().split("\n");
  expect(listed.map((line) => Number.parseInt(line, 10))).toEqual(
    Array.from({ length: last }, (_, index) => index + 1),
  );

  const hit = await recall(checkpoint, { action: "search", query: "row 321" });
  expect(hit).toEqual({
    found: true,
    text: `turn ${last}, out bash, line 325:\n  324: row 320\n> 325: row 321\n  326: row 322\n`,
  });
  const read = await recall(checkpoint, { action: "read", turn: last, fromLine: 325, toLine: 326 });
  expect(read.text).toBe("row 321\nrow 322\n");
  const all = (await recallAll(checkpoint, { action: "search", query: "row ", turn: last })).join("");
  expect(all.match(/^> .*/gm)).toEqual(
    numbered(500)
      .split("\n")
      .map((row, index) => `> ${index + 5}: ${row}`),
  );
});

test("a search is literal, and sees what a frame showed", async () => {
  const long = `${"a".repeat(50_000)}needle${"b".repeat(50_000)}`;
  const checkpoint = await archive(
    exchange(`\u001b[32mpass\u001b[0med\nsay "a.*b"\\\tend\nan\u0303o\n${long}`, { edits: [{ old: "x" }] }),
  );
  for (const query of ["passed", '"a.*b"\\\te', "año", "end\nañ", "needle", "edits[0].old: x", "\u001b[32m"]) {
    const { found, text } = await recall(checkpoint, { action: "search", query });
    expect([found, text.length < 1000], query).toEqual([true, true]);
  }
  expect(await recall(checkpoint, { action: "search", query: "pa.*ed" })).toEqual({
    found: false,
    text: "No match, and no near match.\n",
  });
});

test("each result is read with its own call, in whatever order they came", async () => {
  const call = (id) => ({ type: "toolCall", id, name: "cat", arguments: { path: id } });
  const result = (id) => ({ role: "toolResult", toolCallId: id, content: `in ${id}` });
  const checkpoint = await archive([
    { role: "assistant", content: ["a", "b", "c"].map(call) },
    result("c"),
    result("a"),
  ]);
  const asked = (id) => `¶1 call:\ncat\npath: ${id}\n`;
  expect((await recall(checkpoint, { action: "read" })).text).toBe(
    `${asked("a")}¶1 out:\nin a\n${asked("b")}¶1 no result:\n\n${asked("c")}¶1 out:\nin c\n`,
  );
});

test("a search finds all that reading shows", async () => {
  const checkpoint = await archive([
    { role: "bashExecution", command: "make", output: "get 1%\rget 2%\nget 1% again", exitCode: 2 },
    { role: "assistant", content: [], stopReason: "length" },
  ]);
  const hits = async (query) => (await recall(checkpoint, { action: "search", query })).text.match(/^turn .*/gm);
  expect(await hits("get 1%")).toEqual(["turn 1, failed, line 5:", "turn 1, failed, line 6:"]);
  for (const query of ["exit code 2", "at the output limit"]) {
    expect((await recall(checkpoint, { action: "search", query })).found, query).toBe(true);
  }
});

test("a misread query gets near matches", async () => {
  const checkpoint = await archive([...session(2), ...exchange("id C0O1lI8Bx7 done")]);
  for (const query of ["CO0Il18Bx7", "c0o1li8bX7", "C0O1lI8Bk7", "C01lI8Bx7", "C0O1lI8Bxx7", "X0O1lI8Bx7"]) {
    const { found, text } = await recall(checkpoint, { action: "search", query });
    expect([found, text], query).toEqual([false, expect.stringMatching(/^No exact match.*> 5: id C0O1lI8Bx7 done/s)]);
  }
});

test("a checkpoint sees its own history alone", async () => {
  const trunk = await archive(exchange("trunk"));
  const [left, right] = [await archive(exchange("left fork"), trunk), await archive(exchange("right fork"), trunk)];
  const finds = async (checkpoint, query) => (await recall(checkpoint, { action: "search", query })).found;
  expect([
    await finds(left, "trunk"),
    await finds(left, "right"),
    await finds(right, "right"),
    await finds(trunk, "fork"),
  ]).toEqual([true, false, true, false]);
});

test.each([
  [{ action: "grep" }, /list.*read.*search/],
  [{ action: "search" }, /needs a query/],
  [{ action: "read", turn: 9 }, /turns 1 to 2/],
  [{ action: "read", from: 2, to: 1 }, /before it starts/],
  [{ action: "read", fromLine: 2 }, /one turn/],
  [{ action: "read", turn: 1, fromLine: 99 }, /has 5 lines/],
  [{ action: "read", cursor: "1:1" }, /cursor/],
  [{ action: "read", cursor: "../x" }, /cursor/],
])("a bad request says what is wrong: %j", async (request, message) => {
  await rejects(recall(await archive([...exchange("a"), ...exchange("b")]), request), "INVALID_ARGUMENT", message);
});
