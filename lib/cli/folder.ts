/**
 * The output folder. A manifest lists the files that the last run wrote, and a run replaces those and no others.
 * New files are made in a staging folder first, so a run that fails leaves the last result whole.
 */
import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { cleanUp } from "../api.js";
import { reasonOf } from "../session/input.js";
import type { Model } from "../types.js";
import { GENERATOR } from "../viewer/index.js";
import { CommandError, interruptible } from "./failure.js";

export const DEFAULT_FOLDER = "snapcompact-out";
export const CHECKPOINT = "checkpoint.json";
export const STORE = "store";
export const VIEWER = "view.html";
const MANIFEST = "snapcompact.json";
const STAGING = /^\.snapcompact-(\d+)$/;

/** A manifest is only a file, so it is believed only about names that a run could have written. */
const OWN_NAME = /^(\d+-(text|frame|picture)\.\w+|checkpoint\.json|view\.html|store(\/\w[\w.-]*)+)$/;

/** They hold a session's history. */
export const PRIVATE_FILE = 0o600;

export interface About {
  title?: string;
  model?: Model;
}

export function readManifest(folder: string): (About & { files: string[] }) | undefined {
  try {
    const { generator, files, title, model } = JSON.parse(readFileSync(join(folder, MANIFEST), "utf8"));
    if (generator !== "snapcompact") return undefined;
    return { title, model, files: files.filter((name: string) => OWN_NAME.test(name)) };
  } catch {
    return undefined;
  }
}

/** Gives a failure of the file system the path that the user named. Other errors pass. */
export function writeFailure(path: string, error: unknown): unknown {
  if ((error as NodeJS.ErrnoException).syscall === undefined) return error;
  return new CommandError("OUTPUT_FAILED", `Cannot write to ${path}: ${reasonOf(error)}.`);
}

export function inTheWay(path: string): CommandError {
  return new CommandError("OUTPUT_FAILED", `${path} was not written by snapcompact. Move it, or choose another --out.`);
}

export function isViewerPage(path: string): boolean {
  return readFileSync(path).subarray(0, 200).includes(GENERATOR);
}

function statOf(path: string) {
  return lstatSync(path, { throwIfNoEntry: false });
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Clears away what a killed run left, and keeps two live runs from mixing their files. */
function claim(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = Number(STAGING.exec(name)?.[1]);
    if (!pid || pid === process.pid) continue;
    if (isRunning(pid)) {
      throw new CommandError(
        "OUTPUT_FAILED",
        `Process ${pid} is writing to ${folder}. If it is not, remove ${name} there.`,
      );
    }
    rmSync(join(folder, name), { recursive: true, force: true });
  }
}

function listFiles(folder: string, prefix = ""): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? listFiles(join(folder, entry.name), `${prefix}${entry.name}/`) : prefix + entry.name,
  );
}

/** Removes `path` and the folders above it, up to and including `top`, for as long as they are empty. */
function removeEmpty(path: string, top: string): void {
  try {
    for (let folder = resolve(path); folder.startsWith(resolve(top)); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // It holds something else, which stays.
  }
}

async function replaceFiles(folder: string, staging: string, about: About): Promise<void> {
  const manifest = readManifest(folder);
  const fresh = listFiles(staging).sort();
  const old = new Set(manifest?.files);
  const store = join(folder, STORE);
  const ownsStore = [...old].some((name) => name.startsWith(`${STORE}/`));
  const isForeign = (name: string): boolean => {
    const stat = statOf(join(folder, name));
    if (stat === undefined) return false;
    if (name === STORE) return !(ownsStore && stat.isDirectory());
    if (name === VIEWER && stat.isFile() && isViewerPage(join(folder, name))) return false;
    return name === MANIFEST ? manifest === undefined : !old.has(name) || stat.isDirectory();
  };
  const foreign = [MANIFEST, ...[...fresh, ...old].map((name) => name.split("/")[0] as string)].find(isForeign);
  if (foreign) throw inTheWay(join(folder, foreign));
  const record = (files: string[]): void => {
    const text = JSON.stringify({ generator: "snapcompact", ...about, files }, null, 2);
    writeFileSync(join(staging, MANIFEST), `${text}\n`, { mode: PRIVATE_FILE });
    renameSync(join(staging, MANIFEST), join(folder, MANIFEST));
  };

  // `view` may have cached frames in the store since the manifest was written.
  if (ownsStore && statOf(store)) await cleanUp({ dir: store });
  // Both sets are listed while they are swapped, so that after a crash the next run still knows its own files.
  record([...new Set([...old, ...fresh])]);
  for (const name of old) rmSync(join(folder, name), { force: true });
  if (ownsStore && statOf(store)) {
    for (const name of readdirSync(store, { recursive: true, encoding: "utf8" })) removeEmpty(join(store, name), store);
    removeEmpty(store, store);
  }
  for (const name of fresh) {
    mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    renameSync(join(staging, name), join(folder, name));
  }
  record(fresh);
}

/** Has `produce` fill a staging folder, then puts its files in place of those of the last run. */
export function writeFolder<T>(
  folder: string,
  about: About,
  produce: (staging: string, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return interruptible(async (signal) => {
    const staging = join(folder, `.snapcompact-${process.pid}`);
    try {
      const created = mkdirSync(folder, { recursive: true });
      try {
        rmSync(staging, { recursive: true, force: true });
        mkdirSync(staging, { mode: 0o700 });
        claim(folder);
        const result = await produce(staging, signal);
        signal.throwIfAborted();
        await replaceFiles(folder, staging, about);
        return result;
      } finally {
        rmSync(staging, { recursive: true, force: true });
        if (created) removeEmpty(folder, created);
      }
    } catch (error) {
      throw writeFailure(folder, error);
    }
  });
}
