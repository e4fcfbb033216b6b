/** Installs the pinned runtimes and hosts, each from its own lock file. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOSTS_DIR } from "./runtimes.mjs";

/** Does nothing where the lock file is already in place. Only the packages in `built` run their scripts. */
function install(cwd, built = []) {
  const npm = (...args) => execFileSync("npm", [...args, "--loglevel=error"], { cwd, stdio: "inherit" });
  const lock = readFileSync(join(cwd, "package-lock.json"), "utf8");
  const stamp = join(cwd, "node_modules", ".installed-lock");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // `npm ci` refuses a lock file that lacks another platform's optional package, as OMP's does.
  npm("install", "--no-save", "--ignore-scripts", "--legacy-peer-deps");
  if (built.length > 0) npm("rebuild", ...built);
  writeFileSync(stamp, lock);
}

/** `names` are folders beside this file: `pi`, `omp` and `dsh`. */
export function installHosts(names) {
  install(HOSTS_DIR, ["node", "bun"]);
  for (const name of names) install(join(HOSTS_DIR, name));
}
