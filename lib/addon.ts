import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SnapcompactError } from "./errors.js";

/** A result or an error as JSON, with the base64 of its image blocks beside it, in order. */
export interface Reply {
  json: string;
  images: string[];
}

/** The functions of `crates/node`. */
export interface Addon {
  Cancel: new () => { cancel(): void };
  run(request: string, input: Uint8Array[], cancel: object): Promise<Reply>;
  runSync(request: string): Reply;
}

const ROOT = join(__dirname, "..");

/** Asks what this process has loaded, since a system can hold both C libraries and Bun installs the addon of each. */
function linuxLibc(): "gnu" | "musl" {
  const maps = "/proc/self/maps";
  return existsSync(maps) && readFileSync(maps, "latin1").includes("/ld-musl-") ? "musl" : "gnu";
}

/** This process's platform, spelled as the folders of `npm/` are. */
export function currentPlatform(): string {
  const base = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") return `${base}-${linuxLibc()}`;
  return process.platform === "win32" ? `${base}-msvc` : base;
}

/** Finds a binary beside the package (a checkout or a ready-to-install tarball), or else the platform's package. */
function locate(platform: string): string {
  const file = `snapcompact.${platform}.node`;
  if (existsSync(join(ROOT, file))) return join(ROOT, file);
  try {
    return require.resolve(`snapcompact-${platform}/${file}`);
  } catch (cause) {
    throw new SnapcompactError("ADDON_MISSING", `No native addon for ${platform} is installed. ${remedy(platform)}`, {
      cause,
    });
  }
}

function remedy(platform: string): string {
  if (existsSync(join(ROOT, "Cargo.toml"))) return `Run \`npm run build\` in ${ROOT}; it needs Rust.`;
  const { version, prebuilt } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  if (!(platform in prebuilt)) {
    return "This platform has no prebuilt addon. Install snapcompact from its git repository with npm; that needs Rust.";
  }
  return (
    `Install snapcompact again on this machine with optional dependencies on (they bring snapcompact-${platform}), ` +
    `or install the release's snapcompact-${version}-${platform}.tgz.`
  );
}

function load(): Addon {
  const platform = currentPlatform();
  const path = locate(platform);
  try {
    return require(path) as Addon;
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new SnapcompactError("ADDON_MISSING", `The native addon did not load (${reason}). ${remedy(platform)}`, {
      cause,
    });
  }
}

let loaded: Addon | undefined;

/** Loads the native addon on first use, so that importing the package never stops a host. */
export function addon(): Addon {
  loaded ??= load();
  return loaded;
}
