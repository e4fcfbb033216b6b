import { type Command, flagsOf, usageOf } from "./arguments.js";
import { EXIT_CODES } from "./failure.js";
import { FLAGS, type FlagName } from "./flags.js";
import { table } from "./terminal.js";

function flagRow(name: FlagName): string[] {
  const { short, value, help }: { short?: string; value?: string; help: string } = FLAGS[name];
  return [`${short ? `-${short},` : "   "} --${name} ${value ?? ""}`.trimEnd(), help];
}

export function commandHelp(command: Command): string {
  return `${usageOf(command)}\n\n${command.description}\n\nOptions:\n${table(flagsOf(command).map(flagRow))}`;
}

export function programHelp(commands: Command[]): string {
  return `Prints a coding agent's old turns on dense PNG frames for a vision model to read back.

Usage: snapcompact COMMAND [options]
       snapcompact COMMAND --help
       snapcompact --version

Commands:
${table(commands.map(({ name, summary }) => [name, summary]))}

Example:
  snapcompact compact session.jsonl --model claude-fable-5 --out out
  snapcompact recall out search "TypeError"

Exit codes:
${table(EXIT_CODES.map(({ exitCode, meaning }) => [String(exitCode), meaning]))}`;
}
