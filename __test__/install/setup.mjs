/** Packs the built checkout, makes a release of it, and serves that and a git repository on the loopback address. */
import { copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addonFile } from "../../scripts/addon.mjs";
import { manifest, root } from "../../scripts/project.mjs";
import { PLATFORMS } from "../../scripts/release.mjs";
import { installHosts } from "../hosts/install.mjs";
import { prebuiltUser } from "./environments.mjs";
import { run } from "./programs.mjs";
import { startRegistry } from "./registry.mjs";

const platform = createRequire(import.meta.url)("../../dist/addon.js").currentPlatform();

async function packCheckout(scratch) {
  const [{ filename }] = JSON.parse(await run(["npm", "pack", "--json", "--pack-destination", scratch], { cwd: root }));
  return join(scratch, filename);
}

/** Other platforms get a file that cannot load, so picking the wrong package fails a test. */
async function publishRelease(release, env) {
  const addons = join(release, "addons");
  mkdirSync(addons, { recursive: true });
  for (const other of PLATFORMS) writeFileSync(join(addons, addonFile(other)), `not the addon for ${platform}`);
  copyFileSync(join(root, addonFile(platform)), join(addons, addonFile(platform)));
  const place = { cwd: root, env: { ...env, SNAPCOMPACT_RELEASE_DIR: release } };
  await run(["node", "scripts/package.mjs"], place);
  await run(["node", "scripts/publish.mjs", `v${manifest.version}`], place);
}

/** Commits the working tree, so that git installs test what is on disk. */
async function makeRepository(scratch, bare, env) {
  const tree = join(scratch, "tree");
  const files = await run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  for (const file of files.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(tree, file));
  }
  const git = (cwd, ...args) => run(["git", "-c", "user.name=test", "-c", "user.email=", ...args], { cwd, env });
  await git(tree, "init");
  await git(tree, "add", "--all");
  await git(tree, "commit", "--message=Snapshot");
  await git(tree, "gc");
  await git(tree, "clone", "--bare", ".", bare);
  await git(bare, "update-server-info");
}

export default async function setup(project) {
  installHosts(["pi", "omp"]);
  const scratch = mkdtempSync(join(tmpdir(), "snapcompact-install-"));
  process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
  const registry = await startRegistry(join(scratch, "git"));
  const env = prebuiltUser(scratch, registry.url);
  const release = join(scratch, "release");
  const repository = join(scratch, "git/team/snapcompact.git");

  const tarball = await packCheckout(scratch);
  await publishRelease(release, env);
  await makeRepository(scratch, repository, env);

  const gitUrl = `${registry.url}/git/team/snapcompact.git`;
  project.provide("sources", { scratch, platform, tarball, release, registry: registry.url, repository, gitUrl });
  return registry.close;
}
