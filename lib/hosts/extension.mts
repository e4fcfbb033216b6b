/** The entry of Pi and OMP. It is ESM because OMP hands its own packages only to an ES module's imports. */
import { createRequire } from "node:module";
import type { ExtensionApi } from "./agent/api.js";

export default function snapcompact(api: ExtensionApi): void {
  const { register } = createRequire(import.meta.url)("./register.js") as typeof import("./register.js");
  register(api, {
    // @ts-expect-error: only OMP has this package.
    ai: () => import("@oh-my-pi/pi-ai"),
    // @ts-expect-error: only OMP has this package.
    secrets: () => import("@oh-my-pi/pi-coding-agent/secrets"),
  });
}
