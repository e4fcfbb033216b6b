import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockText, syntheticSession } from "../../dist/evaluation/synthetic/session.js";

const textOf = (messages) => messages.flatMap(({ content }) => content.map(blockText));

test("a session follows its seed, has the size asked for, and answers every tool call", () => {
  const holds = (seed, chars) => {
    const messages = syntheticSession({ seed, chars });
    expect(syntheticSession({ seed, chars })).toEqual(messages);
    expect(textOf(syntheticSession({ seed: seed - 1, chars }))).not.toEqual(textOf(messages));
    expect(textOf(messages).join("").length - chars).toSatisfy((over) => over >= 0 && over < 2000);
    expect([messages[0].role, messages.at(-1).stopReason]).toEqual(["user", "stop"]);
    const calls = messages.map(({ content }) => content[1]?.id);
    expect(messages.map(({ toolCallId }) => toolCallId)).toEqual([undefined, ...calls.slice(0, -1)]);
  };
  fc.assert(fc.property(fc.integer(), fc.integer({ min: 1, max: 50_000 }), holds), { seed: 1, numRuns: 30 });
});

test("a long session uses every tool and hardly repeats a line", () => {
  const messages = syntheticSession({ chars: 2_000_000 });
  expect(new Set(messages.flatMap(({ toolName }) => toolName ?? []))).toEqual(
    new Set(["read", "bash", "edit", "write"]),
  );
  const lines = textOf(messages).flatMap((text) => text.split("\n").filter((line) => line.length > 30));
  expect(new Set(lines).size / lines.length).toBeGreaterThan(0.99);
});

test("importing the package loads no generator", () => {
  const script = 'require("./index.js"); console.log(Object.keys(require.cache).join("\\n"))';
  const loaded = execFileSync(process.execPath, ["-e", script], { cwd: new URL("../..", import.meta.url) }).toString();
  expect(loaded).toMatch(/evaluation.index\.js/);
  expect(loaded).not.toMatch(/synthetic|evaluation.(calibrate|benchmark)/);
});
