/** Failures of the command line, and the exit code of each. */
import { constants } from "node:os";

export class CommandError extends Error {
  constructor(
    readonly code: "USAGE" | "OUTPUT_FAILED" | "INTERRUPTED",
    message: string,
    readonly exitCode?: number,
  ) {
    super(message);
  }
}

export function usageError(message: string): CommandError {
  return new CommandError("USAGE", message);
}

export const EXIT_CODES = [
  { exitCode: 0, meaning: "done", codes: [] },
  { exitCode: 1, meaning: "could not write, or another failure", codes: [] },
  { exitCode: 2, meaning: "wrong arguments", codes: ["USAGE", "INVALID_ARGUMENT"] },
  {
    exitCode: 3,
    meaning: "the input is missing, empty, too large or of the wrong kind",
    codes: ["UNREADABLE", "NOT_TEXT", "NOT_A_SESSION", "NOT_AN_ARCHIVE", "EMPTY", "TOO_LARGE"],
  },
  { exitCode: 4, meaning: "compacting would save nothing", codes: ["NO_GAIN"] },
  {
    exitCode: 5,
    meaning: "the archive is damaged or does not verify",
    codes: ["BAD_SIGNATURE", "ARCHIVE_DAMAGED", "UNSUPPORTED_VERSION"],
  },
];

export function describeFailure(error: unknown): { code: string; message: string; exitCode: number } {
  const { code = "INTERNAL", message = String(error), exitCode } = error as Partial<CommandError>;
  return { code, message, exitCode: exitCode ?? EXIT_CODES.find(({ codes }) => codes.includes(code))?.exitCode ?? 1 };
}

/** Turns Ctrl-C and a polite kill into an abort, for work that has files to clear away. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const names = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const abort = (name: NodeJS.Signals): void =>
    controller.abort(
      new CommandError("INTERRUPTED", "Interrupted. Nothing was written.", 128 + constants.signals[name]),
    );
  for (const name of names) process.once(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of names) process.off(name, abort);
  }
}
