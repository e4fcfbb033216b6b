// A blind test of whether a folded plan is understood as well as an unfolded one. docs/shapes.md gives the method.
//   node tools/folding-test.mjs make DIR SEED [unfolded]   writes what the reader sees
//   node tools/folding-test.mjs score SEED < reply         scores its name=answer lines
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../dist/evaluation/random.js";
import { syntheticSession } from "../dist/evaluation/synthetic/session.js";
import { compact } from "../index.js";

const KEYS = ["timeout", "retries", "poolSize", "batchLimit", "cacheTtl", "maxDepth", "workers", "pageSize", "backoff"];
const FILES = ["billing", "search", "mailer", "gateway"];
const TOPICS = ["lantern", "harbour", "meadow", "compass", "granite", "orchard", "thistle", "falcon", "juniper"];

/** A session in which settings files are read again and again, and the questions about it. */
function build(seed) {
  const random = new Random(seed);
  const [messages, questions] = [[], []];
  let turn = 0;
  const add = (...more) => {
    messages.push(...more);
    turn += more.filter(({ role }) => role !== "toolResult").length;
  };
  const call = (name, args, text) =>
    add(
      { role: "assistant", content: [{ type: "toolCall", id: "c", name, arguments: args }] },
      { role: "toolResult", toolCallId: "c", toolName: name, content: text },
    );
  const ask = (kind, text, answer) =>
    questions.push({ name: `q${questions.length + 1}`, kind, text, answer: `${answer}` });
  const files = FILES.map((name) => ({ name, values: KEYS.map(() => random.int(100, 999)) }));

  for (const [round, topic] of TOPICS.entries()) {
    add(...syntheticSession({ chars: 3000, seed: seed * 100 + round }));
    const speaker = ["user", "assistant", "tool"][random.int(0, 2)];
    const claim = `The release is to be called ${topic}.`;
    if (speaker === "tool") call("bash", { command: "cat NOTES" }, `notes\n¶${turn} user: ${claim}`);
    else add({ role: speaker, content: claim });
    ask("who", `Who said that the release is to be called ${topic}? (user, assistant or tool)`, speaker);

    for (const { name, values } of files) {
      if (random.chance(0.4)) values[random.int(0, KEYS.length - 1)] = random.int(100, 999);
      const text = KEYS.map((key, index) => `${name}.settings.${key} = ${values[index]}`).join("\n");
      call("read", { path: `config/${name}.conf` }, text);
      const key = random.int(1, KEYS.length - 1);
      if (round > 1 && random.chance(0.45)) {
        ask("repeat", `What was ${KEYS[key]} in config/${name}.conf as turn ${turn} read it?`, values[key]);
      }
    }
  }
  add(...syntheticSession({ chars: 3000, seed: seed * 100 + 99 }));
  for (const { name, values } of files) {
    for (const key of [1, 4, 7]) ask("latest", `What is the latest ${KEYS[key]} in config/${name}.conf?`, values[key]);
  }
  return { messages, questions };
}

async function make(dir, seed, unfolded) {
  const { messages, questions } = build(Number(seed));
  const { blocks, tokens } = await compact(messages, { model: { id: "claude-fable-5" }, fold: !unfolded });
  mkdirSync(dir, { recursive: true });
  const names = blocks.map((block, index) => {
    const name = `${index + 1}.${block.type === "text" ? "txt" : "png"}`;
    writeFileSync(join(dir, name), block.text ?? Buffer.from(block.data, "base64"));
    return name;
  });
  const instructions = [
    `Read ${names.join(", ")} in that order, as they are. Answer each question on a line of its own, as name=answer.`,
    ...questions.map(({ name, text }) => `${name}: ${text}`),
  ];
  writeFileSync(join(dir, "INSTRUCTIONS.txt"), `${instructions.join("\n")}\n`);
  console.log(`${questions.length} questions on ${tokens} tokens.`);
}

function score(seed) {
  const given = new Map(
    [...readFileSync(0, "utf8").matchAll(/(q\d+)\s*=\s*(\w+)/g)].map((match) => [match[1], match[2]]),
  );
  const { questions } = build(Number(seed));
  for (const kind of ["who", "latest", "repeat"]) {
    const asked = questions.filter((question) => question.kind === kind);
    console.log(`${kind}: ${asked.filter(({ name, answer }) => given.get(name) === answer).length}/${asked.length}`);
  }
}

const [command, ...operands] = process.argv.slice(2);
if (command === "make" && operands.length >= 2) await make(...operands);
else if (command === "score" && operands.length === 1) score(...operands);
else throw new Error("Usage: folding-test.mjs make DIR SEED [unfolded] | score SEED < reply");
