/** A seeded coding session in Pi's message format. */
import { Random } from "../random.js";
import { definition, source, statement } from "./code.js";
import { remark, request } from "./prose.js";
import { shellRun } from "./shell.js";
import { LETTERS_AND_DIGITS, path } from "./words.js";

interface TextBlock {
  type: "text";
  text: string;
}

interface ToolCall {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, unknown>;
}

/** Every message starts with a text block. Pi's other fields are present and left untyped. */
export interface SyntheticMessage {
  role: "user" | "assistant" | "toolResult";
  content: [TextBlock, ...ToolCall[]];
  [field: string]: unknown;
}

interface ToolUse {
  name: string;
  arguments: Record<string, unknown>;
  output: string;
  failed?: boolean;
}

type Tool = (random: Random) => ToolUse;

const read: Tool = (random) => {
  const file = path(random);
  const output = source(random, file, random.chance(0.15) ? 20 : 4).join("\n");
  return { name: "read", arguments: { path: file }, output };
};

const bash: Tool = (random) => {
  const { command, lines, failed } = shellRun(random, random.chance(0.1) ? 120 : 20);
  return { name: "bash", arguments: { command }, output: lines.join("\n"), failed };
};

const edit: Tool = (random) => {
  const file = path(random);
  const before = definition(random, file).slice(0, 8);
  const after = before.toSpliced(1, 1, (before[1] ?? "").replace(/\S.*/, statement(random, file)));
  const edits = [{ oldText: before.join("\n"), newText: after.join("\n") }];
  return { name: "edit", arguments: { path: file, edits }, output: `Replaced 1 block in ${file}.` };
};

const write: Tool = (random) => {
  const file = path(random);
  const content = `${source(random, file, 4).join("\n")}\n`;
  return { name: "write", arguments: { path: file, content }, output: `Wrote ${content.length} bytes to ${file}.` };
};

const TOOLS = [read, read, read, bash, bash, bash, bash, edit, edit, write];

/** How far a tool step may run past the size asked for, so that a session meant for a small window fits it. */
const OVERSHOOT_CHARS = 1000;

const text = (value: string): TextBlock => ({ type: "text", text: value });

function assistant(words: string, calls: ToolCall[]): SyntheticMessage {
  const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return {
    role: "assistant",
    content: [text(words), ...calls],
    api: "openai-completions",
    provider: "synthetic",
    model: "synthetic",
    usage: { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } },
    stopReason: calls.length > 0 ? "toolUse" : "stop",
  };
}

function toolStep(random: Random): SyntheticMessage[] {
  const { name, arguments: input, output, failed = false } = random.pick(TOOLS)(random);
  const id = `call_${random.string(LETTERS_AND_DIGITS, 20)}`;
  return [
    assistant(remark(random), [{ type: "toolCall", id, name, arguments: input }]),
    { role: "toolResult", toolCallId: id, toolName: name, content: [text(output)], isError: failed },
  ];
}

/** A block as a model reads it. */
export function blockText(block: TextBlock | ToolCall): string {
  return block.type === "text" ? block.text : `${block.name}(${JSON.stringify(block.arguments)})`;
}

function sizeOf(messages: SyntheticMessage[]): number {
  return messages.flatMap(({ content }) => content).reduce((sum, block) => sum + blockText(block).length, 0);
}

/**
 * Makes whole exchanges, each from a user's request to the assistant's answer, until their text and tool calls
 * reach `chars` characters.
 */
export function syntheticSession({ chars, seed = 1 }: { chars: number; seed?: number }): SyntheticMessage[] {
  const random = new Random(seed);
  const messages: SyntheticMessage[] = [];
  let timestamp = Date.UTC(2026, 0, 5, 9);
  let size = 0;
  const add = (message: SyntheticMessage): void => {
    timestamp += random.int(200, 20_000);
    message.timestamp = timestamp;
    messages.push(message);
    size += sizeOf([message]);
  };
  while (size < chars) {
    add({ role: "user", content: [text(request(random))] });
    for (let steps = random.int(2, 9); steps > 0 && size < chars; steps--) {
      const step = toolStep(random);
      if (size + sizeOf(step) <= chars + OVERSHOOT_CHARS) step.forEach(add);
    }
    add(assistant(remark(random, 5), []));
  }
  return messages;
}
