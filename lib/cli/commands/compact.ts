import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compact } from "../../api.js";
import { SnapcompactError } from "../../errors.js";
import { renderViewer } from "../../viewer/index.js";
import { counted } from "../../viewer/wording.js";
import type { Command } from "../arguments.js";
import { writeBlocks } from "../block-files.js";
import { PLAN_FLAGS } from "../flags.js";
import { CHECKPOINT, DEFAULT_FOLDER, PRIVATE_FILE, STORE, VIEWER, writeFolder } from "../folder.js";
import { describeFigures, figuresOf } from "../report.js";
import { loadSession } from "../sources.js";

function suggestForce(error: unknown): never {
  if (!(error instanceof SnapcompactError) || error.code !== "NO_GAIN") throw error;
  throw new SnapcompactError("NO_GAIN", `No gain: ${error.message}. Add --force to write it anyway.`);
}

export const compactCommand: Command = {
  name: "compact",
  summary: "turn a Pi or OMP session into frames and text",
  usage: ["SESSION"],
  description: `Compacts a Pi or OMP session file (- for standard input), which it never changes.
Writes the frames and text in reading order, a viewer page and an exact archive to the folder
--out (default: ${DEFAULT_FOLDER}), in place of the last run's. The model defaults to the session's.`,
  operands: [1, 1],
  flags: ["out", ...PLAN_FLAGS, "force"],

  async run([path], flags, terminal) {
    const { messages, options, about, warnings } = await loadSession(path as string, flags, terminal);
    const out = flags.out ?? DEFAULT_FOLDER;
    const { figures, blocks } = await writeFolder(out, about, async (staging, signal) => {
      const settings = { ...options, dir: join(staging, STORE), force: flags.force, frameText: true, signal };
      const result = await compact(messages, settings).catch(suggestForce);
      const page = renderViewer(result, { title: about.title, model: about.model?.id });
      writeFileSync(join(staging, CHECKPOINT), `${JSON.stringify(result.checkpoint)}\n`, { mode: PRIVATE_FILE });
      writeFileSync(join(staging, VIEWER), page, { mode: PRIVATE_FILE });
      return { figures: figuresOf(result, about.model), blocks: writeBlocks(staging, result.blocks) };
    });
    const viewer = join(out, VIEWER);
    await terminal.result(
      { ...figures, out, viewer, blocks, warnings },
      `${describeFigures(figures)}\nWrote ${counted(blocks.length, "block")} to ${out}. To see them, open ${viewer}`,
    );
  },
};
