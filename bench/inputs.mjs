// Sessions to measure on. All but a given file are made from seeds.
import { Random } from "../dist/evaluation/random.js";
import { syntheticSession } from "../dist/evaluation/synthetic/session.js";
import { readSession } from "../dist/session/index.js";

export const READERS = [
  { model: { id: "claude-fable-5", api: "anthropic-messages" }, tokenizer: "ClaudeV5" },
  { model: { id: "claude-opus-4-8", api: "anthropic-messages" }, tokenizer: "ClaudeV47" },
  { model: { id: "gpt-5.5", api: "openai-responses" }, tokenizer: "O200kBase" },
];

/** Characters of text and calls in a session of about 1 MB on disk. */
export const SESSION_CHARS = 500_000;

export const synthetic = (chars, seed = 1) => syntheticSession({ chars, seed });

export async function load(path) {
  const { messages, cwd } = path ? await readSession(path) : { messages: synthetic(SESSION_CHARS) };
  return { messages, cwd };
}

let variants = 0;

/** The same session with its turns renumbered, so that no page of it is in any cache. */
export function uncached(messages) {
  variants++;
  return [
    ...Array.from({ length: variants }, () => ({ role: "assistant", content: [], stopReason: "length" })),
    ...messages,
  ];
}

function calls(count, output) {
  const random = new Random(count);
  const pick = (alphabet, length) => random.string(alphabet, length);
  const exchange = (_, id) => [
    {
      role: "assistant",
      content: [{ type: "toolCall", id: `${id}`, name: "bash", arguments: { command: `step ${id}` } }],
    },
    { role: "toolResult", toolCallId: `${id}`, toolName: "bash", content: [{ type: "text", text: output(pick, id) }] },
  ];
  return [{ role: "user", content: "Go on." }, ...Array.from({ length: count }, exchange).flat()];
}

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const HANZI = Array.from({ length: 2500 }, (_, index) => String.fromCodePoint(0x4e00 + index * 7)).join("");
const times = (count, make) => Array.from({ length: count }, make).join("");
const minified = (pick, count) =>
  times(count, () => `function ${pick(LETTERS, 2)}(e,t){return e.${pick(LETTERS, 5)}?t[${pick("0123456789", 2)}]:!1};`);

export const WIDE = {
  "2 KB": () => synthetic(1000),
  "1x": () => synthetic(SESSION_CHARS, 2),
  "10x": () => synthetic(SESSION_CHARS * 10, 3),
  "100x": () => synthetic(SESSION_CHARS * 100, 4),
  CJK: () => calls(200, (pick) => times(20, () => `${pick(HANZI, 30)}。\n`)),
  minified: () => calls(200, (pick) => minified(pick, 120)),
  "one 10 MB line": () => calls(1, (pick) => minified(pick, 250_000)),
  "1 MB user message": () => [{ role: "user", content: calls(1, (pick) => minified(pick, 25_000))[2].content }],
  "colour logs": () =>
    calls(200, (pick) => times(100, () => `\x1b[38;2;9;200;9m\x1b[1mok\x1b[0m ${pick(LETTERS, 12)}\x1b[39m\n`)),
  "10,000 tiny calls": () => calls(10_000, (pick) => pick(LETTERS, 6)),
  "runs of one character": () => calls(200, (_, id) => "a= \n\t─"[id % 6].repeat(20_000 + id)),
};
