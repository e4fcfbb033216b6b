import { defineConfig } from "vitest/config";
import { HOSTS_DIR } from "./runtimes.mjs";

/** The tests in `both/` run once against Pi and once against OMP. */
const project = (name, ...folders) => ({
  extends: true,
  test: { name, include: folders.map((folder) => `${folder}/*.test.mjs`), env: { HOST: name } },
});

export default defineConfig({
  root: HOSTS_DIR,
  test: {
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    server: { deps: { external: [/\/dist\//, /\/index\.js$/] } },
    projects: [project("pi", "pi", "both"), project("omp", "omp", "both"), project("dsh", "dsh")],
  },
});
