/** The `/snapcompact` command. Each part loads on first use. */
import { type Situation, SWITCH_ENTRY } from "../situation.js";

interface Subcommand {
  description: string;
  run(situation: Situation): string | Promise<string>;
}

const evaluate = (): typeof import("./evaluate.js") => require("./evaluate.js");

function turn({ session }: Situation, enabled: boolean): string {
  session.api.appendEntry(SWITCH_ENTRY, { enabled });
  if (enabled) session.resetBackoff();
  const effect = enabled ? "" : " The host compacts; an archive that exists is still sent until then.";
  return `${enabled ? "on" : "off"} for this session.${effect} For all sessions, set snapcompact.enabled.`;
}

const SUBCOMMANDS: Record<string, Subcommand> = {
  status: {
    description: "the shape, budget, methods and last run",
    run: (situation) => (require("./status.js") as typeof import("./status.js")).describeStatus(situation),
  },
  on: { description: "compact this session with snapcompact", run: (situation) => turn(situation, true) },
  off: { description: "leave this session to the host", run: (situation) => turn(situation, false) },
  view: {
    description: "write a page that shows the frames",
    run: (situation) => (require("./view.js") as typeof import("./view.js")).writeView(situation),
  },
  calibrate: {
    description: "find the densest type that this model reads",
    run: (situation) => evaluate().runCalibration(situation, false),
  },
  "calibrate yes": {
    description: "the same, without asking",
    run: (situation) => evaluate().runCalibration(situation, true),
  },
  "calibrate reset": {
    description: "forget this model's calibration",
    run: (situation) => evaluate().resetCalibration(situation),
  },
  benchmark: {
    description: "compare frames, text and a summary on this model",
    run: (situation) => evaluate().runBenchmark(situation, false),
  },
  "benchmark yes": {
    description: "the same, without asking",
    run: (situation) => evaluate().runBenchmark(situation, true),
  },
  cancel: {
    description: "stop calibrate or benchmark",
    run({ session }) {
      session.evaluation?.abort();
      return session.evaluation ? "Cancelling." : "Nothing is running.";
    },
  },
};

export function completions(prefix: string) {
  return Object.entries(SUBCOMMANDS)
    .filter(([name]) => name.startsWith(prefix) && name !== prefix && (prefix.includes(" ") || !name.includes(" ")))
    .map(([value, { description }]) => ({ value, label: value, description }));
}

/** Resolves to what the user is told. */
export async function runCommand(situation: Situation, args: string): Promise<string> {
  const name = args.trim().toLowerCase().split(/\s+/).join(" ") || "status";
  if (Object.hasOwn(SUBCOMMANDS, name)) return (SUBCOMMANDS[name] as Subcommand).run(situation);
  const rows = Object.entries(SUBCOMMANDS).map(
    ([key, { description }]) => `/snapcompact ${key.padEnd(16)} ${description}`,
  );
  return [name === "help" ? "commands" : `"${name}" is not a command.`, ...rows].join("\n");
}
