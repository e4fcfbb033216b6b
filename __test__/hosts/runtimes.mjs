/** The pinned runtimes that `run.mjs` installs. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const HOSTS_DIR = fileURLToPath(new URL(".", import.meta.url));
export const PACKAGE_DIR = join(HOSTS_DIR, "..", "..");
export const BIN_DIR = join(HOSTS_DIR, "node_modules", ".bin");
export const NODE = join(BIN_DIR, "node");
export const BUN = join(BIN_DIR, "bun");
