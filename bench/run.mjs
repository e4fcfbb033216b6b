// npm run bench -- [session.jsonl | --wide | --hosts]: builds the package, and installs the peer or the hosts.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { installHosts } from "../__test__/hosts/install.mjs";
import { root, run } from "../scripts/project.mjs";

const options = { wide: { type: "boolean" }, hosts: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const session = positionals[0] ? [resolve(process.env.INIT_CWD ?? ".", positionals[0])] : [];
const here = join(root, "bench");
const bun = join(here, "node_modules/bun/bin/bun.exe");

run(process.execPath, [join(root, "scripts/build.mjs")]);
if (values.hosts) {
  installHosts(["pi", "omp", "dsh"]);
  run("npx", ["vitest", "run", "--config", join(here, "vitest.config.mjs")], { stdio: "inherit" });
} else {
  // `npm ci` would refuse the lock file, which names the peer's addon for one platform only.
  if (!existsSync(bun)) run("npm", ["install", "--no-save", "--prefix", here]);
  run(bun, ["--no-install", join(here, values.wide ? "wide.mjs" : "headline.mjs"), ...session], {
    stdio: "inherit",
    env: { ...process.env, BENCH_NODE: process.execPath },
  });
}
