/** The top of the page: what the history costs in each form, and what the budget left out. */
import type { Omission, Replay } from "../types.js";
import { html, type Markup } from "./markup.js";
import { counted, grouped, kindOf, OMISSION_NAMES, saving } from "./wording.js";

interface Bar {
  name: string;
  meaning: string;
  tokens: number;
  /** The part of `tokens` that frames cost. */
  framed?: number;
}

function bar({ name, meaning, tokens, framed = 0 }: Bar, longest: number): Markup {
  const width = (part: number): string => ((100 * part) / longest).toFixed(2);
  return html`<tr>
<th scope="row">${name}<small>${meaning}</small></th>
<td class="bar"><svg aria-hidden="true" viewBox="0 0 100 1" preserveAspectRatio="none">
<rect class="as-text" height="1" width="${width(tokens)}"/><rect class="as-frames" height="1" width="${width(framed)}"/>
</svg></td>
<td class="number">${grouped(tokens)}</td></tr>`;
}

export function chart(replay: Replay): Markup {
  const framed = replay.blocks.reduce(
    (sum, b) => sum + (b.type === "image" && kindOf(b) === "frame" ? b.tokens : 0),
    0,
  );
  const bars: Bar[] = [
    { name: "Raw text", meaning: "the messages as they were", tokens: replay.sourceTokens },
    { name: "Transcript", meaning: "these blocks, all sent as text", tokens: replay.transcriptTokens },
    { name: "Frames", meaning: "these blocks, as sent", tokens: replay.tokens, framed },
  ];
  const longest = Math.max(1, ...bars.map(({ tokens }) => tokens));
  return html`<section id="tokens" class="card">
<header><h2>Tokens per request</h2><strong class="saving">${saving(replay)}</strong></header>
<table class="chart">${bars.map((each) => bar(each, longest))}</table>
<p class="legend"><span><i class="as-frames"></i>in frames</span><span><i class="as-text"></i>everything else</span>
<span>Text tokens are estimated from length.${replay.estimate && " The price of a frame on this model is a guess."}</span></p>
</section>`;
}

function omission({ kind, from, to, entries, chars }: Omission, turns: number): Markup {
  return html`<tr>
<th scope="row">${OMISSION_NAMES[kind] ?? kind}</th><td>${from === to ? from : `${from}–${to}`}</td>
<td class="bar"><svg aria-hidden="true" viewBox="1 0 ${turns} 1" preserveAspectRatio="none">
<rect class="track" x="1" height="1" width="${turns}"/><rect class="gap" x="${from}" height="1" width="${to - from + 1}"/>
</svg></td>
<td class="number">${grouped(entries)}</td><td class="number">${grouped(chars)}</td></tr>`;
}

export function omissions({ omitted, turns }: Replay): Markup {
  const entries = omitted.reduce((sum, gap) => sum + gap.entries, 0);
  const body =
    entries === 0
      ? html`<p>The budget forced nothing out. Long tool traffic is still cut to its caps, and recall reads it whole.</p>`
      : html`<p>The budget forced these out or shortened them. Recall reads them whole.</p>
<div class="scroll" tabindex="0"><table class="gaps">
<thead><tr><th>What</th><th>Turns</th><th class="bar">Place in the session</th><th class="number">Entries</th><th class="number">Characters</th></tr></thead>
<tbody>${omitted.map((gap) => omission(gap, turns))}</tbody></table></div>`;
  return html`<section id="omitted" class="card">
<header><h2>Omitted</h2><span>${entries === 0 ? "nothing" : counted(entries, "entry", "entries")}</span></header>
${body}</section>`;
}
