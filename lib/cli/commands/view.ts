import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compact, replay } from "../../api.js";
import { renderViewer } from "../../viewer/index.js";
import type { Command } from "../arguments.js";
import { usageError } from "../failure.js";
import { type Flags, PLAN_FLAGS, planOptions } from "../flags.js";
import { inTheWay, isViewerPage, PRIVATE_FILE, VIEWER, writeFailure } from "../folder.js";
import { describeFigures, figuresOf } from "../report.js";
import { loadArchive, loadSession, masked } from "../sources.js";
import type { Terminal } from "../terminal.js";

const DEFAULT_PAGE = "snapcompact-view.html";

async function fromSession(path: string, flags: Flags, terminal: Terminal) {
  const { messages, options, about, warnings } = await loadSession(path, flags, terminal);
  const result = await compact(messages, { ...options, force: true, frameText: true });
  return { result, about, warnings, out: flags.out ?? DEFAULT_PAGE };
}

async function fromFolder(folder: string, flags: Flags, terminal: Terminal) {
  if (flags["full-history"]) throw usageError("--full-history needs a session file, not a folder.");
  const { checkpoint, dir, about } = loadArchive(folder);
  // Naming a model resets the archive's shape and frame size, so none is named unless a flag changes it.
  const options = planOptions(flags, flags.provider === undefined ? undefined : about.model);
  terminal.progress("Reading the archive");
  const result = await replay(checkpoint, { ...options, dir, frameText: true });
  const title = masked(about.title, flags);
  return {
    result,
    about: { title, model: options.model ?? about.model },
    warnings: [],
    out: flags.out ?? join(folder, VIEWER),
  };
}

function isFolder(path: string): boolean {
  try {
    return path !== "-" && statSync(path).isDirectory();
  } catch {
    // Reading it as a session will name the cause.
    return false;
  }
}

/** Replaces an earlier page or an empty file, and nothing else: a slip in `--out` must not cost a session. */
function writePage(path: string, page: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (statSync(path, { throwIfNoEntry: false })?.size && !isViewerPage(path)) throw inTheWay(path);
    writeFileSync(path, page, { mode: PRIVATE_FILE });
  } catch (error) {
    throw writeFailure(path, error);
  }
}

export const viewCommand: Command = {
  name: "view",
  summary: "write one HTML page of what the model sees",
  usage: ["DIR", "SESSION"],
  description: `Writes one self-contained HTML page to the file --out (- for standard output).
For a folder that \`snapcompact compact\` wrote, it refits the archive to the options (default: DIR/${VIEWER}).
For a session file, it compacts in memory and keeps no archive (default: ${DEFAULT_PAGE}).`,
  operands: [1, 1],
  flags: ["out", ...PLAN_FLAGS],

  async run([path = ""], flags, terminal) {
    if (flags.out === "-" && flags.json) throw usageError("--json and --out - both need standard output.");
    const { result, about, warnings, out } = await (isFolder(path) ? fromFolder : fromSession)(path, flags, terminal);
    const page = renderViewer(result, { title: about.title, model: about.model?.id });
    if (out === "-") return terminal.print(page);
    const viewer = isFolder(out) ? join(out, VIEWER) : out;
    writePage(viewer, page);
    const figures = figuresOf(result, about.model);
    await terminal.result({ ...figures, viewer, warnings }, `${describeFigures(figures)}\nWrote ${viewer}`);
  },
};
