import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../viewer/printable.js";
import { type Block, kindOf } from "../viewer/wording.js";
import { PRIVATE_FILE } from "./folder.js";

const EXTENSIONS = new Map([
  ["image/png", "png"],
  ["image/jpeg", "jpg"],
  ["image/gif", "gif"],
  ["image/webp", "webp"],
]);

export interface BlockFile {
  file: string;
  type: ReturnType<typeof kindOf>;
  /** Of an image. */
  tokens?: number;
}

/** Writes a file for each block, named so that they sort in reading order, and describes each without its content. */
export function writeBlocks(folder: string, blocks: readonly Block[]): BlockFile[] {
  const digits = Math.max(3, String(blocks.length).length);
  return blocks.map((block, index) => {
    const type = kindOf(block);
    const extension = block.type === "text" ? "txt" : (EXTENSIONS.get(block.mimeType) ?? "bin");
    const file = `${String(index + 1).padStart(digits, "0")}-${type}.${extension}`;
    // A text file is one `cat` away from the terminal.
    const content = block.type === "text" ? printable(block.text) : Buffer.from(block.data, "base64");
    writeFileSync(join(folder, file), content, { mode: PRIVATE_FILE });
    if (block.type === "text") return { file, type, chars: block.text.length };
    const { width, height, tokens } = block;
    const detail = "turn" in block ? { turn: block.turn } : { chars: block.chars, sha256: block.sha256 };
    return { file, type, width, height, tokens, ...detail };
  });
}
