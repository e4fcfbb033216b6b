import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  test: {
    globalSetup: "./setup.mjs",
    // A git install compiles the addon.
    testTimeout: 900_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
  },
});
