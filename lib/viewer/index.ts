import { createHash } from "node:crypto";
import type { Replay } from "../types.js";
import { listBlocks } from "./blocks.js";
import { follow, magnify, search, tint } from "./browser.js";
import { html, Markup } from "./markup.js";
import { STYLE } from "./style.js";
import { chart, omissions } from "./summary.js";
import { counted, kindOf } from "./wording.js";

export interface ViewerOptions {
  /** The heading, such as the session's name. */
  title?: string;
  /** The id of the model that the replay was fitted to. */
  model?: string;
}

/** Stands in the first lines of every page. */
export const GENERATOR = '<meta name="generator" content="snapcompact">';

const SCRIPT = [magnify, follow, search, tint].map((part) => `(${part})();`).join("\n");

function allow(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

/**
 * Writes one self-contained HTML page of what the model sees.
 * Frames stand beside their text when the replay was made with `frameText: true`.
 */
export function renderViewer(replay: Replay, { title = "Archived history", model }: ViewerOptions = {}): string {
  // A second guard behind escaping: the page runs only its own script, and can fetch or send nothing.
  const policy = `default-src 'none'; img-src data:; style-src ${allow(STYLE)}; script-src ${allow(SCRIPT)}; form-action 'none'; base-uri 'none'`;
  const { links, articles } = listBlocks(replay.blocks);
  const frames = replay.blocks.filter((block) => kindOf(block) === "frame").length;
  const facts = [counted(replay.turns, "turn"), counted(frames, "frame"), frames > 0 && `shape ${replay.shape}`, model];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${new Markup(GENERATOR)}
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · snapcompact</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header class="top">
<div class="brand"><span>snap</span>compact</div>
<form role="search">
<input type="search" aria-label="Search" placeholder="Search text and frames ( / )" autocomplete="off" spellcheck="false">
<button type="button" value="-1" aria-label="Previous match">↑</button>
<button type="button" value="1" aria-label="Next match">↓</button>
<output></output>
</form>
</header>
<div class="frameset">
<nav aria-label="Contents"><a href="#tokens">Tokens</a><a href="#omitted">Omitted</a><hr>${links}</nav>
<main>
<hgroup><h1>${title}</h1><p>${facts.filter(Boolean).join(" · ")}</p></hgroup>
${chart(replay)}
${omissions(replay)}
<hgroup><h2>What the model sees</h2><p>In the order sent. The text beside a frame is what the frame prints; the model gets only the image.</p></hgroup>
${articles}</main>
</div>
<dialog><header><h3></h3><span>Click the image to change the scale</span><button type="button">Close</button></header><div class="stage"></div></dialog>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.source;
}
