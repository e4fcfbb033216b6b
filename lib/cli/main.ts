#!/usr/bin/env node
import { type Command, parseCommandLine } from "./arguments.js";
import { compactCommand } from "./commands/compact.js";
import { recallCommand } from "./commands/recall.js";
import { renderCommand } from "./commands/render.js";
import { shapesCommand } from "./commands/shapes.js";
import { viewCommand } from "./commands/view.js";
import { describeFailure, usageError } from "./failure.js";
import { commandHelp, programHelp } from "./help.js";
import { Terminal } from "./terminal.js";

const COMMANDS = [compactCommand, renderCommand, recallCommand, viewCommand, shapesCommand];

function commandNamed(name: string): Command {
  const command = COMMANDS.find((each) => each.name === name);
  if (command) return command;
  throw usageError(`"${name}" is not a command. Start with one of: ${COMMANDS.map((each) => each.name).join(", ")}.`);
}

async function dispatch([name, ...rest]: string[], terminal: Terminal): Promise<void> {
  if (name === undefined) {
    process.stderr.write(`${programHelp(COMMANDS)}\n`);
    process.exitCode = 2;
  } else if (["help", "--help", "-h"].includes(name)) {
    await terminal.print(rest[0] === undefined ? programHelp(COMMANDS) : commandHelp(commandNamed(rest[0])));
  } else if (["--version", "-v"].includes(name)) {
    await terminal.print(require("../../package.json").version);
  } else {
    const command = commandNamed(name);
    const { operands, flags } = parseCommandLine(command, rest);
    await (flags.help ? terminal.print(commandHelp(command)) : command.run(operands, flags, terminal));
  }
}

async function main(argv: string[]): Promise<void> {
  // Looked for before parsing, so that a mistake in the other arguments is reported in the form asked for.
  const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const terminal = new Terminal({ json: options.includes("--json"), quiet: options.includes("--quiet") });
  try {
    await dispatch(argv, terminal);
  } catch (error) {
    const { exitCode, ...failure } = describeFailure(error);
    process.exitCode = exitCode;
    await terminal.fail(failure);
  }
}

void main(process.argv.slice(2));
