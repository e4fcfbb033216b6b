/** The blocks of a replay in reading order, and the list that links to them. */
import type { Frame, Picture } from "../types.js";
import { html, type Markup } from "./markup.js";
import { type Block, counted, grouped, kindOf } from "./wording.js";

const KIND_NAMES = { text: "Text", frame: "Frame", picture: "Picture" };

function image(block: Frame | Picture, name: string): Markup {
  return html`<button type="button" class="sheet" title="Show at full size"><img alt="${name}" loading="lazy"
 width="${block.width}" height="${block.height}" src="data:${block.mimeType};base64,${block.data}"></button>`;
}

/** A parser drops a line break that opens a `pre`, so it is given one that is not the text's own. */
function transcript(text: string): Markup {
  return html`<pre tabindex="0">\n${text}</pre>`;
}

function contentOf(block: Block, name: string): { facts: string[]; body: Markup } {
  if (block.type === "text") return { facts: [counted(block.text.length, "character")], body: transcript(block.text) };
  const facts = [`${block.width} × ${block.height} px`, counted(block.tokens, "token")];
  if ("turn" in block) return { facts: [`from turn ${block.turn}`, ...facts], body: image(block, name) };
  return {
    facts: [counted(block.chars, "character"), ...facts],
    body: html`<div class="pair">${image(block, name)}${block.text !== undefined && transcript(block.text)}</div>`,
  };
}

export function listBlocks(blocks: readonly Block[]): { links: Markup[]; articles: Markup[] } {
  const seen = { text: 0, frame: 0, picture: 0 };
  const links: Markup[] = [];
  const articles: Markup[] = [];
  for (const [index, block] of blocks.entries()) {
    const kind = kindOf(block);
    const id = `block-${index + 1}`;
    const name = `${KIND_NAMES[kind]} ${grouped(++seen[kind])}`;
    const { facts, body } = contentOf(block, name);
    links.push(html`<a href="#${id}" class="${kind}"><i></i>${name}<b></b></a>`);
    articles.push(html`<article id="${id}" class="card ${kind}">
<header><h3>${name}</h3><span>${facts.join(" · ")}</span></header>${body}</article>\n`);
  }
  return { links, articles };
}
