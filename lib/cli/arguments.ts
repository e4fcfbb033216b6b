import { parseArgs } from "node:util";
import { usageError } from "./failure.js";
import { FLAGS, type FlagName, type Flags } from "./flags.js";
import type { Terminal } from "./terminal.js";

export interface Command {
  name: string;
  /** One line, for the list of commands. */
  summary: string;
  /** The operands of each form. */
  usage: string[];
  description: string;
  /** The fewest and the most operands. */
  operands: [number, number];
  flags: readonly FlagName[];
  run(operands: string[], flags: Flags, terminal: Terminal): Promise<void>;
}

export function flagsOf(command: Command): FlagName[] {
  return [...command.flags, "json", "quiet", "help"];
}

export function usageOf({ name, usage }: Command): string {
  return `Usage: ${usage.map((form) => `snapcompact ${name} ${form} [options]`.replace("  ", " ")).join("\n       ")}`;
}

function parse(command: Command, args: string[]): { positionals: string[]; values: Flags } {
  const options = Object.fromEntries(flagsOf(command).map((name) => [name, FLAGS[name]]));
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    // Node's first sentence names the fault. The rest is advice for other programs.
    const [fault] = (error as Error).message.split(/\.\s/);
    throw usageError(`${fault}. See \`snapcompact ${command.name} --help\`.`);
  }
}

export function parseCommandLine(command: Command, args: string[]): { operands: string[]; flags: Flags } {
  const { positionals: operands, values: flags } = parse(command, args);
  if (flags.help) return { operands, flags };
  const [fewest, most] = command.operands;
  if (operands.length < fewest) throw usageError(`An argument is missing.\n${usageOf(command)}`);
  if (operands.length > most) throw usageError(`"${operands[most]}" is one argument too many.\n${usageOf(command)}`);
  // An unset shell variable, which as `--mask` would hide nothing and as a path would mean this folder.
  const empty = Object.entries(flags).find(([name, value]) => name !== "banner" && [value].flat().includes(""));
  if (empty) throw usageError(`--${empty[0]} is empty; give it a value.`);
  if (operands.includes("")) throw usageError(`An argument is empty.\n${usageOf(command)}`);
  return { operands, flags };
}
