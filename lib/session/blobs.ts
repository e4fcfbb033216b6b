/** OMP keeps a session's images in a folder of their own, and writes `blob:sha256:<hash>` in their place. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { isRecord, type SessionMessage } from "./entry.js";

const PREFIX = "blob:sha256:";

/** Beside the `sessions` folder that holds the file or, for a file copied out of it, in OMP's own directory. */
function blobFolders(sessionPath: string): string[] {
  const path = resolve(sessionPath);
  const sessions = path.lastIndexOf(`${sep}sessions${sep}`);
  const roots = [process.env.PI_CODING_AGENT_DIR || join(homedir(), ".omp", "agent")];
  if (sessions !== -1) roots.unshift(path.slice(0, sessions + 1));
  return roots.map((root) => join(root, "blobs"));
}

async function readBlob(folders: readonly string[], hash: string): Promise<string | undefined> {
  // Only a plain hash may become a path.
  if (!/^[0-9a-f]{64}$/.test(hash)) return undefined;
  for (const folder of folders) {
    const bytes = await readFile(join(folder, hash)).catch(() => undefined);
    if (bytes && createHash("sha256").update(bytes).digest("hex") === hash) return bytes.toString("base64");
  }
  return undefined;
}

/** Puts the images back into the messages, and a note where one cannot be found. */
export async function restoreImages(
  messages: SessionMessage[],
  sessionPath: string,
  warnings: string[],
): Promise<void> {
  const folders = blobFolders(sessionPath);
  const blobs = new Map<string, string | undefined>();
  let missing = 0;
  for (const blocks of messages.flatMap(({ content, images }) => [content, images])) {
    if (!Array.isArray(blocks)) continue;
    for (const [index, block] of blocks.entries()) {
      if (!isRecord(block) || typeof block.data !== "string" || !block.data.startsWith(PREFIX)) continue;
      const hash = block.data.slice(PREFIX.length);
      if (!blobs.has(hash)) blobs.set(hash, await readBlob(folders, hash));
      const data = blobs.get(hash);
      blocks[index] = data ? { ...block, data } : { type: "text", text: "[image missing from the session's files]" };
      if (!data) missing++;
    }
  }
  if (missing > 0) {
    const images = missing === 1 ? "1 image was" : `${missing} images were`;
    warnings.push(`${images} not found intact in ${folders[0]}; a note stands in for each.`);
  }
}
