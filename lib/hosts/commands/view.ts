/** `/snapcompact view`: a page that shows what the model is sent. */
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { renderViewer } from "../../viewer/index.js";
import { fitArchive } from "../replaying.js";
import type { Situation } from "../situation.js";

export async function writeView(situation: Situation): Promise<string> {
  const { session, timeline, model } = situation;
  if (!timeline.shown) return "There is no archive on this branch to show. /compact makes one.";
  const { archive } = await fitArchive(situation, timeline.shown, { frameText: true });
  // In the store, the page goes when its session does.
  const file = join(session.archives.folder ?? (await mkdtemp(join(tmpdir(), "snapcompact-"))), "view.html");
  await writeFile(file, renderViewer(archive, { model: model.id }), { mode: 0o600 });
  return `Open ${pathToFileURL(file)}`;
}
