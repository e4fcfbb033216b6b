import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bench/hosts.bench.mjs"],
    testTimeout: 600_000,
    hookTimeout: 240_000,
    disableConsoleIntercept: true,
    reporters: [["default", { summary: false }]],
    server: { deps: { external: [/\/dist\//, /\/index\.js$/] } },
  },
});
