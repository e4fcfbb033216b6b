/** Writes index.d.ts from the exports of lib/index.ts. With `--check`, fails if it is stale. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { generateDtsBundle } from "dts-bundle-generator";
import { fail, root } from "./project.mjs";

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
const path = join(root, "index.d.ts");

const [bundle] = generateDtsBundle(
  [{ filePath: join(root, "lib/index.ts"), output: { noBanner: true, exportReferencedTypes: false } }],
  { preferredConfigPath: join(root, "tsconfig.json") },
);
const typings = `// Generated from lib/ by \`npm run typings\`. Do not edit.\n\n${bundle.replaceAll("\r\n", "\n")}`;

if (!values.check) writeFileSync(path, typings);
else if (readFileSync(path, "utf8") !== typings) fail("index.d.ts is stale. Run `npm run typings` and commit it.");
