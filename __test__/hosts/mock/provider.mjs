/** A model provider on the loopback address. It bills by the real formulas, enforces limits and records each request. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { readerOf } from "./billing.mjs";
import { encodeEvents, formatOf } from "./wire.mjs";

const PNG_SIGNATURE = "89504e470d0a1a0a";

/** Claude rejects any edge over 2000 px in a request with more than 20 images. */
const CROWDED = { images: 20, maxEdge: 2000 };

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function inspectImage(block, reader, factor) {
  const bytes = Buffer.from(block.data, "base64");
  const png = bytes.toString("hex", 0, 8) === PNG_SIGNATURE;
  // Only a host's re-encoding of a screenshot is not PNG. It is billed as a full HD one.
  const [width, height] = png ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] : [1920, 1080];
  const { tokens, scale } = reader.image(width, height);
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return Object.assign(block, { png, width, height, scale, sha256, tokens: Math.ceil(tokens * factor) });
}

function inspect(path, raw, limits) {
  const body = JSON.parse(raw);
  const reader = readerOf(body.model);
  const messages = formatOf(path).read(body);
  const blocks = messages.flatMap(({ content }) => content);
  const images = blocks
    .filter(({ type }) => type === "image")
    .map((block) => inspectImage(block, reader, limits.imageFactor));
  const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const tools = (body.tools ?? []).map((tool) => tool.name ?? tool.function.name);
  const chars = text.length + JSON.stringify(body.tools ?? "").length;
  const tokens = Math.ceil(chars / reader.charsPerToken) + sum(images.map((image) => image.tokens));
  return { path, model: body.model, body, bytes: raw.length, messages, images, text, tools, tokens };
}

function refusal({ model, bytes, images, tokens }, limits) {
  const edge = Math.max(0, ...images.flatMap(({ width, height }) => [width, height]));
  if (bytes > limits.maxBytes) return { status: 413, error: "Request exceeds the maximum size" };
  if (images.length > limits.maxImages) {
    return { status: 400, error: `Too many images: ${images.length} > ${limits.maxImages}` };
  }
  if (model.includes("claude") && images.length > CROWDED.images && edge > CROWDED.maxEdge) {
    return { status: 400, error: `Image dimensions exceed max allowed size for many-image requests: ${edge} pixels` };
  }
  if (tokens > limits.window) {
    return { status: 400, error: `prompt is too long: ${tokens} tokens > ${limits.window} maximum` };
  }
  return undefined;
}

/**
 * Starts the provider. `reply(request)` gives a string, `{ text?, thinking?, tool?, args? }` or `{ status, error }`.
 * `reply` and `limits` can be changed on the result at any time.
 */
export async function startProvider({ reply = () => "OK", ...limits } = {}) {
  const provider = {
    reply,
    limits: { window: 200_000, maxImages: 100, maxBytes: 32_000_000, imageFactor: 1, ...limits },
    requests: [],
  };

  async function answer(path, raw, response) {
    const request = inspect(path, raw, provider.limits);
    const id = provider.requests.push(request);
    const given = refusal(request, provider.limits) ?? (await provider.reply(request));
    const result = typeof given === "string" ? { text: given } : { ...given };
    Object.assign(request, { status: result.status ?? 200, error: result.error });
    if (result.error) {
      const error = { type: "invalid_request_error", message: result.error };
      response.writeHead(result.status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    // OMP sends some tools under a prefixed name.
    if (result.tool && request.tools.includes(`_${result.tool}`)) result.tool = `_${result.tool}`;
    const output = Math.ceil(JSON.stringify(result).length / readerOf(request.model).charsPerToken);
    const usage = { input: request.tokens, output, total: request.tokens + output };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(encodeEvents(formatOf(path).write(result, usage, id)));
  }

  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    if (request.method !== "POST" || !formatOf(path)) return response.writeHead(404).end();
    const raw = await buffer(request).catch(() => undefined);
    if (raw) await answer(path, raw, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(provider, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}
