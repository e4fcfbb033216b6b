/** The platforms of a release, and where its steps leave their files. */
import { join, resolve } from "node:path";
import { fail, manifest, root } from "./project.mjs";

export const PLATFORMS = Object.keys(manifest.prebuilt);

const RELEASE_DIR = resolve(root, process.env.SNAPCOMPACT_RELEASE_DIR ?? "release");
export const ADDONS_DIR = join(RELEASE_DIR, "addons");
/** What is published to npm: the root package, and one package for each platform. */
export const PACKAGES_DIR = join(RELEASE_DIR, "packages");
/** What is attached to a release: for each platform a tarball that works by itself, and their checksums. */
export const ASSETS_DIR = join(RELEASE_DIR, "assets");
/** What `MAIN_JOB` printed in the checkout that made the release. */
export const FRAME_HASHES = join(RELEASE_DIR, "frame-hashes.json");
export const MAIN_JOB = join(root, "__test__/install/main-job.mjs");

export function rustTarget(platform) {
  return manifest.prebuilt[platform] ?? fail(`${platform} is not one of ${PLATFORMS.join(", ")}.`);
}

export function platformPackage(platform) {
  return `${manifest.name}-${platform}`;
}

export function packagePath(name) {
  return join(PACKAGES_DIR, `${name}-${manifest.version}.tgz`);
}

export function assetPath(platform) {
  return join(ASSETS_DIR, `${manifest.name}-${manifest.version}-${platform}.tgz`);
}
