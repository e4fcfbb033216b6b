// npm run bench -- [--wide] [session.jsonl]: builds the package, installs the peer here, and runs both under Bun.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { root, run } from "../scripts/project.mjs";

const { values, positionals } = parseArgs({ options: { wide: { type: "boolean" } }, allowPositionals: true });
const session = positionals[0] ? [resolve(process.env.INIT_CWD ?? ".", positionals[0])] : [];
const here = join(root, "bench");
const bun = join(here, "node_modules/bun/bin/bun.exe");

run(process.execPath, [join(root, "scripts/build.mjs")]);
// `npm ci` would refuse the lock file, which names the peer's addon for one platform only.
if (!existsSync(bun)) run("npm", ["install", "--no-save", "--prefix", here]);
run(bun, ["--no-install", join(here, values.wide ? "wide.mjs" : "headline.mjs"), ...session], {
  env: { ...process.env, BENCH_NODE: process.execPath },
});
