/** `node scripts/publish.mjs TAG [PLATFORM...]` publishes release/packages/. It can be run again after a failure. */
import { fail, manifest, run, succeeds } from "./project.mjs";
import { PLATFORMS, packagePath, platformPackage } from "./release.mjs";

const [tag, ...named] = process.argv.slice(2);
if (tag !== `v${manifest.version}`) fail(`the tag is ${tag}, but package.json has version ${manifest.version}.`);

const channel = manifest.version.includes("-") ? "next" : "latest";

// The root package goes last, so that nobody installs it before its addon exists.
for (const name of [...(named.length > 0 ? named : PLATFORMS).map(platformPackage), manifest.name]) {
  if (succeeds("npm", ["view", `${name}@${manifest.version}`, "version"])) {
    console.log(`${name}@${manifest.version} is already published.`);
  } else {
    run("npm", ["publish", packagePath(name), "--access=public", `--tag=${channel}`]);
  }
}
