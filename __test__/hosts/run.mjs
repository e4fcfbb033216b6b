/** `npm run test:hosts [-- NAME... [VITEST ARGUMENTS]]`: installs the pinned hosts, then drives them against a mock. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { installHosts } from "./install.mjs";
import { HOSTS_DIR, PACKAGE_DIR } from "./runtimes.mjs";

const HOSTS = ["pi", "omp", "dsh"];

function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { cwd: PACKAGE_DIR, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

const args = process.argv.slice(2);
const named = args.filter((arg) => HOSTS.includes(arg));
const hosts = named.length > 0 ? named : HOSTS;

if (!existsSync(join(PACKAGE_DIR, "dist"))) run("npm", "run", "build");
installHosts(hosts);
run(
  "npx",
  ...["vitest", "run", "--config", join(HOSTS_DIR, "vitest.config.mjs")],
  ...hosts.map((host) => `--project=${host}`),
  ...args.filter((arg) => !named.includes(arg)),
);
