/** `npm run test:hosts [-- NAME... [VITEST ARGUMENTS]]`: installs the pinned hosts, then drives them against a mock. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOSTS_DIR, PACKAGE_DIR } from "./runtimes.mjs";

const HOSTS = ["pi", "omp", "dsh"];

function run(command, args, cwd) {
  const { status, error } = spawnSync(command, args, { cwd, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs a folder's lock file unless it is already in place. Only the packages in `built` run their scripts. */
function install(dir, built = []) {
  const lock = readFileSync(join(dir, "package-lock.json"), "utf8");
  const stamp = join(dir, "node_modules", ".installed-lock");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // `npm ci` refuses a lock file that lacks another platform's optional package, as OMP's does.
  run("npm", ["install", "--no-save", "--ignore-scripts", "--legacy-peer-deps", "--loglevel=error"], dir);
  if (built.length > 0) run("npm", ["rebuild", ...built], dir);
  writeFileSync(stamp, lock);
}

const args = process.argv.slice(2);
const named = args.filter((arg) => HOSTS.includes(arg));
const hosts = named.length > 0 ? named : HOSTS;

if (!existsSync(join(PACKAGE_DIR, "dist"))) run("npm", ["run", "build"], PACKAGE_DIR);
install(HOSTS_DIR, ["node", "bun"]);
for (const host of hosts) install(join(HOSTS_DIR, host));
run(
  "npx",
  [
    ...["vitest", "run", "--config", join(HOSTS_DIR, "vitest.config.mjs")],
    ...hosts.map((host) => `--project=${host}`),
    ...args.filter((arg) => !named.includes(arg)),
  ],
  PACKAGE_DIR,
);
