import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["__test__/**/*.test.mjs"],
    // These install their own packages and have their own commands.
    exclude: ["__test__/hosts/**", "__test__/install/**"],
    testTimeout: 120_000,
    // Tests load the built package the way its users do, without a transform.
    server: { deps: { external: [/\/dist\//, /\/index\.js$/] } },
  },
});
