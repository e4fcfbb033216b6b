/** What providers charge, from their documentation. It shares no code with the product, so it can catch its errors. */

const patches = (width, height, size) => Math.ceil(width / size) * Math.ceil(height / size);

/** The largest scale, at most 1, at which `fits` accepts the image. */
function shrink(width, height, fits) {
  const edge = Math.max(width, height);
  for (let long = edge; ; long--) {
    const [w, h] = [width, height].map((side) => Math.max(1, Math.round((side * long) / edge)));
    if (fits(w, h)) return { width: w, height: h, scale: long / edge };
  }
}

const byPatch = (size, maxEdge, maxPatches, factor) => (width, height) => {
  const seen = shrink(width, height, (w, h) => Math.max(w, h) <= maxEdge && patches(w, h, size) <= maxPatches);
  return { tokens: Math.ceil(factor * patches(seen.width, seen.height, size)), scale: seen.scale };
};

const byTile = (base, tile) => (width, height) => {
  const seen = shrink(width, height, (w, h) => Math.max(w, h) <= 2048 && Math.min(w, h) <= 768);
  return { tokens: base + tile * patches(seen.width, seen.height, 512), scale: seen.scale };
};

function deepseek(width, height) {
  const price = (w, h) => Math.ceil(h / 42) * (Math.ceil(w / 42) + 1) + 2;
  const seen = shrink(width, height, (w, h) => price(w, h) <= 1024);
  return { tokens: price(seen.width, seen.height), scale: seen.scale };
}

/** The first match wins. Characters per token are those of source code. */
const READERS = [
  { id: /claude.*(-3|4[-.][0-6])/, charsPerToken: 3, image: byPatch(28, 1568, 1568, 1) },
  { id: /claude/, charsPerToken: 2.4, image: byPatch(28, 2576, 4784, 1) },
  { id: /gpt-4o-mini/, charsPerToken: 3.8, image: byTile(2833, 5667) },
  { id: /gpt-4/, charsPerToken: 3.8, image: byTile(85, 170) },
  { id: /deepseek/, charsPerToken: 3.6, image: deepseek },
  { id: /./, charsPerToken: 3.8, image: byPatch(32, 2048, 2500, 1.2) },
];

/** Gives `charsPerToken`, and `image(width, height)` for `{ tokens, scale }`. */
export const readerOf = (model) => READERS.find(({ id }) => id.test(model));
