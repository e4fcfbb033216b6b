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

let loaded: Addon | undefined;

/** Loads the native addon on first use, so that importing the package never stops a host. */
export function addon(): Addon {
  try {
    loaded ??= require(join(__dirname, "..", `snapcompact.${process.platform}-${process.arch}-gnu.node`)) as Addon;
    return loaded;
  } catch (cause) {
    throw new SnapcompactError("ADDON_MISSING", "The native addon did not load. Run `npm run build`.", { cause });
  }
}
