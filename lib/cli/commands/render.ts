import { renderFrames, resolveShape, textTokens } from "../../api.js";
import { counted } from "../../viewer/wording.js";
import type { Command } from "../arguments.js";
import { writeBlocks } from "../block-files.js";
import { READER_FLAGS, readerOptions } from "../flags.js";
import { DEFAULT_FOLDER, writeFolder } from "../folder.js";
import { describeReader, describeTokens } from "../report.js";
import { loadText } from "../sources.js";

export const renderCommand: Command = {
  name: "render",
  summary: "draw any text as frames",
  usage: ["[FILE]"],
  description: `Draws the whole of a text file, or of standard input, as PNG frames.
Writes them to the folder --out (default: ${DEFAULT_FOLDER}), in place of the last run's.`,
  operands: [0, 1],
  flags: ["out", ...READER_FLAGS, "banner", "encoding", "mask"],

  async run([path = "-"], flags, terminal) {
    const { model, ...type } = readerOptions(flags);
    const { name: shape, estimate } = resolveShape(model, type);
    const text = await loadText(path, flags, terminal);
    const out = flags.out ?? DEFAULT_FOLDER;
    terminal.progress("Drawing");
    const blocks = await writeFolder(out, { model }, async (staging, signal) => {
      const frames = await renderFrames(text, { model, ...type, banner: flags.banner, secrets: flags.mask, signal });
      return writeBlocks(staging, frames);
    });
    const tokens = blocks.reduce((sum, block) => sum + (block.tokens ?? 0), 0);
    const figures = { frames: blocks.length, sourceTokens: textTokens(text, { model }), tokens, estimate };
    const heading = `${counted(blocks.length, "frame")} for ${describeReader(model?.id, shape)}`;
    await terminal.result(
      { model: model?.id, shape, ...figures, out, blocks },
      `${heading}\n\n${describeTokens(figures)}\n\nWrote to ${out}`,
    );
  },
};
