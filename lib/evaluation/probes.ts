/** Random values to plant in a text, the question that asks for them, and the scoring of a reply. */
import type { Random } from "./random.js";
import { capital, DIGITS, HEX, LETTERS_AND_DIGITS } from "./synthetic/words.js";

export interface Probe {
  name: string;
  kind: "hex" | "digits" | "mixed" | "cjk";
  value: string;
}

export interface Reading extends Probe {
  /** What the reply gives for the name, or an empty string. */
  answer: string;
  exact: boolean;
}

export const PROBES_PER_SET = 24;

/** A name is its set's colour and an animal. Neither occurs in synthetic text, and a set uses an animal once. */
const COLOURS = `amber azure beige black bronze brown copper coral cream crimson golden green grey indigo ivory jade
  lemon maroon mauve navy ochre orange peach pink purple ruby rust sepia tawny teal violet white`.split(/\s+/);
const ANIMALS = `badger beaver bison camel condor cougar coyote donkey falcon ferret gecko gopher heron hornet jaguar
  koala lemur magpie marten moose narwhal otter panda parrot pigeon puffin python rabbit raven salmon shark sparrow
  spider tapir tiger toucan trout turkey walrus weasel wombat zebra`.split(/\s+/);

/** Sets whose names are all distinct. */
export const MAX_SETS = COLOURS.length;

const HAN =
  "天地人山水火木金土日月年时分东西南北中大小高低长短新旧开关读写数据文件网络服务请求错误成功配置路径函变量类型测试编译运行输入出结果状态";

const VALUES: Record<Probe["kind"], (random: Random) => string> = {
  hex: (random) => random.string(HEX, 12),
  digits: (random) => random.string(DIGITS.slice(1), 1) + random.string(DIGITS, 6),
  mixed: (random) => random.string(LETTERS_AND_DIGITS, 10),
  cjk: (random) => random.string(HAN, 5),
};

/** Makes one set, with equal shares of each kind. `set` counts from 0. */
export function makeProbes(random: Random, set: number, cjk = false): Probe[] {
  const kinds: Probe["kind"][] = cjk ? ["hex", "digits", "mixed", "cjk"] : ["hex", "digits", "mixed"];
  const animals = random.shuffled(ANIMALS).slice(0, PROBES_PER_SET);
  const probes = animals.map((animal, index) => {
    const kind = kinds[index % kinds.length] as Probe["kind"];
    return { name: COLOURS[set % MAX_SETS] + capital(animal), kind, value: VALUES[kind](random) };
  });
  return random.shuffled(probes);
}

/** The line that plants a probe. No value ends its line, where a reader could take the line mark for part of it. */
export function probeLine(random: Random, { name, value }: Probe): string {
  return random.pick([`${name}=${value} status=ok`, `${name}: ${value} # rotated`, `const ${name} = "${value}";`]);
}

/** Asks for the values, in an order that tells nothing of their places. `where` names what holds them. */
export function question(probes: readonly Probe[], where: string): string {
  const names = probes.map(({ name }) => name).sort();
  return [
    `Each name below is given a random value once in ${where}. Copy each value exactly, keeping its case.`,
    "Reply with one line for each name, as name=value, and nothing else. Write name=? for a value that you cannot find.",
    "",
    ...names,
  ].join("\n");
}

/**
 * Takes the first word after a name as its answer, whatever the punctuation between them, so that lists, tables and
 * JSON all score alike. A reply that lacks the name is right when it holds the value as a word.
 */
export function score(probes: readonly Probe[], reply: string): Reading[] {
  const words: string[] = reply.match(/[\p{L}\p{N}]+/gu) ?? [];
  const lowered = words.map((word) => word.toLowerCase());
  const names = new Set(probes.map(({ name }) => name.toLowerCase()));
  const isAnswer = (index: number): boolean => index < words.length && !names.has(lowered[index] as string);
  return probes.map((probe) => {
    const name = probe.name.toLowerCase();
    const named = lowered.findIndex((word, index) => word === name && isAnswer(index + 1));
    const answer = words[named >= 0 ? named + 1 : words.indexOf(probe.value)] ?? "";
    return { ...probe, answer, exact: answer === probe.value };
  });
}

export function countExact(probes: readonly Probe[], reply: string): number {
  return score(probes, reply).filter(({ exact }) => exact).length;
}
