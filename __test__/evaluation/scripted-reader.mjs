/** A reader whose accuracy a test sets. It learns what each frame prints by listening to `renderFrames`. */
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { onTestFinished, vi } from "vitest";

const api = createRequire(import.meta.url)("../../dist/api.js");

function listen() {
  const pages = new Map();
  const { renderFrames } = api;
  const spy = vi.spyOn(api, "renderFrames").mockImplementation(async (input, options) => {
    const frames = await renderFrames(input, options);
    if (Array.isArray(input)) for (const [index, { sha256 }] of frames.entries()) pages.set(sha256, input[index]);
    return frames;
  });
  onTestFinished(() => spy.mockRestore());
  return pages;
}

const nameOf = (shape) => Object.entries(api.shapes()).find(([, known]) => isDeepStrictEqual(known, shape))?.[0];

/**
 * `misses` gives, for a shape's name, the values to get wrong on each of its pages. `bill(blocks)` gives the usage.
 * The returned `ask` keeps each request in `ask.requests`.
 */
export function scriptedReader({ misses = {}, bill, summary = "The user asked for several changes." } = {}) {
  const pages = listen();
  const left = structuredClone(misses);
  const ask = async (blocks) => {
    ask.requests.push(blocks);
    const seen = blocks.slice(0, -1).map((block) => (block.type === "text" ? block : pages.get(block.sha256)));
    const wrong = left[nameOf(seen[0]?.shape)]?.shift() ?? 0;
    const all = seen.map(({ text }) => text).join("\n");
    const lines = blocks
      .at(-1)
      .text.match(/^\w+$/gm)
      ?.map((name, index) => {
        const value = all.match(new RegExp(`${name}\\W+(\\w+)`))?.[1] ?? "?";
        return `${name}=${index < wrong ? value.slice(1) : value}`;
      });
    const text = lines?.join("\n") ?? summary;
    return bill ? { text, usage: bill(blocks) } : text;
  };
  ask.requests = [];
  return ask;
}

/** Bills four characters a token, a fixed price for each image, and a system prompt of 500 tokens. */
export function billing(imageTokens) {
  const price = (block) => (block.type === "text" ? Math.ceil(block.text.length / 4) : imageTokens(block));
  return (blocks) => ({ input: blocks.reduce((sum, block) => sum + price(block), 0), cacheRead: 500, output: 300 });
}
