if (!require("node:fs").existsSync(`${__dirname}/dist/index.js`)) {
  // A clone, or a git install that ran no script, as Bun's and OMP's never do.
  const message =
    "This copy of snapcompact is source code that has not been built. Install a release's " +
    "snapcompact-<version>-<platform>.tgz instead, or clone the repository, run `npm run build` there " +
    `(it needs Rust) and install that folder. See ${__dirname}/docs/install.md.`;
  throw Object.assign(new Error(message), { code: "ADDON_MISSING" });
}

module.exports = require("./dist/index.js");
