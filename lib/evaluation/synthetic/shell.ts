/** Shell commands and what they print. */
import type { Random } from "../random.js";
import { definition, statement } from "./code.js";
import { comment } from "./prose.js";
import { adjective, HEX, method, noun, path, snake, typeName, variable, verb } from "./words.js";

export interface Run {
  command: string;
  lines: string[];
  failed?: boolean;
}

/** `most` bounds the rows of output, roughly. */
type Command = (random: Random, most: number) => Run;

const grep: Command = (r, most) => {
  const name = variable(r);
  const hits = (file: string): string[] =>
    r.several(1, 3, () => `${file}:${r.int(1, 1200)}:    ${statement(r, file).replace(/[a-z]+[A-Z]\w+/, name)}`);
  return { command: `grep -rn "${name}" .`, lines: r.several(1, most / 2, () => hits(path(r, "ts"))).flat() };
};

const diff: Command = (r, most) => {
  const file = path(r);
  const hunk = (index: number): string[] => {
    const rows = definition(r, file).map((line) => r.pick("   +-") + line);
    const start = index * 90 + r.int(1, 40);
    const without = (mark: string): number => rows.filter((row) => row[0] !== mark).length;
    return [`@@ -${start},${without("+")} +${start},${without("-")} @@`, ...rows];
  };
  const head = [
    `diff --git a/${file} b/${file}`,
    `index ${r.string(HEX, 7)}..${r.string(HEX, 7)} 100644`,
    `--- a/${file}`,
    `+++ b/${file}`,
  ];
  return { command: `git diff ${file}`, lines: head.concat(...r.several(1, Math.ceil(most / 12), hunk)) };
};

const logs: Command = (r, most) => {
  let time = Date.UTC(2026, 0, 1) + r.int(0, 3e10);
  const event = (): string =>
    r.chance(0.5)
      ? `${r.pick(["GET", "POST", "PUT"])} /v2/${noun(r)}/${r.int(1, 99999)} ${r.pick([200, 200, 404, 503])} ${r.int(1, 2400)}ms`
      : `${verb(r)} ${adjective(r)} ${noun(r)} ${snake(r)}=${r.int(0, 4096)} trace=${r.string(HEX, 8)}`;
  const lines = r.several(3, most, () => {
    time += r.int(1, 9000);
    return `${new Date(time).toISOString()} ${r.pick(["INFO ", "INFO ", "WARN ", "ERROR"])} [${noun(r)}] ${event()}`;
  });
  return { command: `tail -n ${lines.length} logs/${noun(r)}-${noun(r)}.log`, lines };
};

const tests: Command = (r, most) => {
  const passes = r.several(
    2,
    most,
    () => `  ✓ ${method(r)} can ${verb(r)} the ${adjective(r)} ${noun(r)} (${r.int(1, 900)} ms)`,
  );
  const failed = r.chance(0.3);
  const failure = (): string[] => [
    `  ✗ ${method(r)} does not ${verb(r)} the ${adjective(r)} ${noun(r)}`,
    `    AssertionError: expected ${r.int(0, 499)} to equal ${r.int(500, 999)}`,
    ...r.several(
      2,
      4,
      () => `      at ${typeName(r)}.${method(r)} (${path(r, "ts")}:${r.int(1, 600)}:${r.int(1, 80)})`,
    ),
  ];
  const total = `Tests: ${passes.length} passed, ${Number(failed)} failed, in ${r.int(100, 9999) / 100}s`;
  return { command: `npm test -- ${noun(r)}`, lines: [...passes, ...(failed ? failure() : []), "", total], failed };
};

const listing: Command = (r, most) => {
  const row = (): string =>
    `-rw-r--r-- 1 dev dev ${String(r.int(90, 99999)).padStart(6)} Mar ${r.int(10, 31)} ${r.int(10, 23)}:${r.int(10, 59)} ${noun(r)}-${noun(r)}.ts`;
  return { command: `ls -l src/${noun(r)}`, lines: [`total ${r.int(8, 900)}`, ...r.several(2, most / 2, row)] };
};

const commits: Command = (r, most) => {
  const lines = r.several(2, most / 2, () => `${r.string(HEX, 7)} ${comment(r).slice(0, -1)}`);
  return { command: `git log --oneline -${lines.length} -- ${path(r)}`, lines };
};

/** One command with its output. `most` is even and at least 4. */
export const shellRun: Command = (r, most) => r.pick([grep, grep, diff, diff, logs, tests, listing, commits])(r, most);
