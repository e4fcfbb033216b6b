/**
 * For profiles that compose each session from an agent preset, such as `web`: offers a twin of each preset that
 * compacts. The twins are made from the installed presets, so they differ from them in the back end alone.
 */
import { cp, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "@deepseek-ai/cordis";
import { dshHomePath } from "@deepseek-ai/dsh-home-paths";
import { followSettings, type Settings } from "./settings.mjs";

/** The part of DSH's preset roster that we use. */
interface Roster {
  list(): Promise<{ id: string; trust: string; path: string; name?: string }[]>;
}

const BASIC_ROW = /^(\s*name: )(['"]?)@deepseek-ai\/dsh-compaction-basic\2(?=\s)/m;
const HEADER = "# snapcompact rewrites this preset when DSH changes. Delete this line to keep your own edits.\n";

export const name = "snapcompact-presets";
export const inject = ["agentPresets", "settings"];
export { Settings as Config } from "./settings.mjs";

async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export async function apply(ctx: Context, config: Settings): Promise<void> {
  // A preset's plugins cannot own a settings section, as several presets can be mounted at once.
  followSettings(ctx, config);
  for (const preset of await (ctx.get("agentPresets") as Roster).list()) {
    if (preset.trust !== "system") continue;
    const source = await readFile(preset.path, "utf8");
    if (!BASIC_ROW.test(source)) continue;

    // The launcher fixes the roster's other roots, which leaves only the user's.
    const dir = dshHomePath(".agent-presets", `snapcompact-${preset.id}`);
    const path = join(dir, "agent.cordis.yml");
    const twin = HEADER + source.replace(BASIC_ROW, "$1snapcompact/dsh");
    const present = await readIfPresent(path);
    if (present === twin || present?.startsWith(HEADER.trimEnd()) === false) continue;

    await cp(dirname(preset.path), dir, { recursive: true, filter: (file) => file !== preset.path });
    const label = {
      name: `${preset.name ?? preset.id} + snapcompact`,
      description: `The ${preset.id} preset, with old turns printed on image frames and kept for exact recall.`,
    };
    await writeFile(join(dir, "preset.yml"), `${JSON.stringify(label, null, 2)}\n`);
    await writeFile(path, twin);
  }
}
