/** Where archives live: one folder for each session file, under the agent directory. */
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Checkpoint, StoreOptions } from "../types.js";

/** Names a folder's session, and holds the checkpoints that were made again after the session's own failed. */
interface Label {
  session: string;
  rebuilt?: Record<string, Checkpoint>;
}

const LABEL = "session.json";

/** The folder of everything that the extension keeps. */
export const homeIn = (agentDir: string): string => join(agentDir, "snapcompact");

async function readLabel(folder: string): Promise<Label | undefined> {
  return readFile(join(folder, LABEL), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
}

export class SessionStore {
  readonly #session: string;
  readonly folder: string;
  readonly options: StoreOptions;

  /** A store follows the file's path and not the session's id, which a copied file shares with its original. */
  constructor(agentDir: string, sessionFile: string) {
    this.#session = resolve(sessionFile);
    const name = createHash("sha256").update(this.#session).digest("hex").slice(0, 32);
    this.folder = join(homeIn(agentDir), "sessions", name);
    this.options = { dir: join(this.folder, "archive"), keyFile: join(homeIn(agentDir), "key") };
  }

  async rebuilt(key: string): Promise<Checkpoint | undefined> {
    return (await readLabel(this.folder))?.rebuilt?.[key];
  }

  /** Makes the folder and labels it, before anything else is written there. */
  async open(rebuilt: Label["rebuilt"] = {}): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const label = { session: this.#session, rebuilt: { ...(await readLabel(this.folder))?.rebuilt, ...rebuilt } };
    const temporary = join(this.folder, `${LABEL}.${process.pid}`);
    await writeFile(temporary, JSON.stringify(label), { mode: 0o600 });
    await rename(temporary, join(this.folder, LABEL));
  }
}

/** Removes the stores of deleted sessions. No host reports a deletion, and a store can always be built again. */
export async function sweepStores(agentDir: string): Promise<void> {
  const root = join(homeIn(agentDir), "sessions");
  for (const name of await readdir(root).catch(() => [])) {
    const session = (await readLabel(join(root, name)))?.session;
    if (typeof session !== "string") continue;
    const gone = await stat(session).then(
      () => false,
      ({ code }) => code === "ENOENT",
    );
    if (gone) await rm(join(root, name), { recursive: true, force: true });
  }
}
