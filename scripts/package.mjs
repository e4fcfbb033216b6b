/** `node scripts/package.mjs [PLATFORM...]` packs a built checkout and release/addons/. Default: every platform. */
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { addonFile } from "./addon.mjs";
import { NOTICES_FILE } from "./notices.mjs";
import { capture, fail, manifest, readJson, root } from "./project.mjs";
import {
  ADDONS_DIR,
  ASSETS_DIR,
  assetPath,
  FRAME_HASHES,
  MAIN_JOB,
  PACKAGES_DIR,
  PLATFORMS,
  packagePath,
  platformPackage,
} from "./release.mjs";

const MAX_TARBALL_BYTES = 5_000_000;
const LICENCES = ["LICENSE", NOTICES_FILE, "fonts/licenses"];
const ROOT_FILES = ["README.md", ...LICENCES, ...manifest.files.filter((path) => path !== "*.node")];

/** npm accepts provenance only from the repository that the manifest names. */
function repository() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? { repository: { type: "git", url: `git+${server}/${name}.git` } } : {};
}

/** Packs files of the checkout, and a platform's addon if one is named, under the given manifest. */
function pack(tarball, fields, files, platform) {
  const stage = mkdtempSync(join(tmpdir(), "snapcompact-pack-"));
  for (const path of files) cpSync(join(root, path), join(stage, path), { recursive: true });
  if (platform) cpSync(join(ADDONS_DIR, addonFile(platform)), join(stage, addonFile(platform)));
  writeFileSync(join(stage, "package.json"), `${JSON.stringify({ ...fields, ...repository() }, null, 2)}\n`);
  const [{ filename }] = JSON.parse(capture("npm", ["pack", "--json"], { cwd: stage }));
  cpSync(join(stage, filename), tarball);
  rmSync(stage, { recursive: true });
  const { size } = statSync(tarball);
  if (size > MAX_TARBALL_BYTES) fail(`${tarball} has ${size} bytes; the limit is ${MAX_TARBALL_BYTES}.`);
  console.log(`${tarball} (${size} bytes)`);
}

const platforms = process.argv.length > 2 ? process.argv.slice(2) : PLATFORMS;
if (!existsSync(join(root, NOTICES_FILE))) fail("this checkout is not built. Run `npm run build` first.");
for (const platform of platforms) {
  if (existsSync(join(ADDONS_DIR, addonFile(platform)))) continue;
  fail(`${ADDONS_DIR} has no addon for ${platform}. Run \`node scripts/cross-build.mjs ${platform}\` first.`);
}
for (const folder of [PACKAGES_DIR, ASSETS_DIR]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}

// The checkout cannot name the platform packages itself: `npm ci` fails on a version that is not yet published.
const { scripts: _scripts, devDependencies: _dev, ...published } = manifest;
const optionalDependencies = Object.fromEntries(platforms.map((name) => [platformPackage(name), manifest.version]));
pack(packagePath(manifest.name), { ...published, optionalDependencies }, ROOT_FILES);

for (const platform of platforms) {
  const fields = { ...readJson("npm", platform, "package.json"), version: manifest.version };
  pack(packagePath(fields.name), fields, LICENCES, platform);
  pack(assetPath(platform), { ...published, os: fields.os, cpu: fields.cpu, libc: fields.libc }, ROOT_FILES, platform);
}

const sums = platforms
  .map(assetPath)
  .map((path) => `${createHash("sha256").update(readFileSync(path)).digest("hex")}  ${basename(path)}\n`);
writeFileSync(join(ASSETS_DIR, "SHA256SUMS"), sums.join(""));
writeFileSync(FRAME_HASHES, capture(process.execPath, [MAIN_JOB]));
