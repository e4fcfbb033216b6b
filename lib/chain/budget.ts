/** How much of a context an archive may take. No host counts frames, so this has to. */
import type { Budget, Measure, Resolution } from "../types.js";

/** The share of the threshold that a whole request should cost just after a compaction. */
const AIM = 0.6;

/** Where the rest of the context is already past that aim, the archive still asks for this share. */
const FLOOR = 0.1;

/** Holds the reading guide, a gap marker and a few of the user's lines. */
export const MIN_TOKENS = 600;

/** The most text that stands in for missing frames. Otherwise it would fill a large window, and little be saved. */
const TEXT_TOKENS = 32_000;

/** JSON escapes and multi-byte characters add about a quarter to the characters of tool traffic. */
const BYTES_PER_CHAR = 1.25;

/** A byte budget moves in steps of this share of the request limit, so that frames stay the same from turn to turn. */
const BYTE_STEP = 1 / 16;

/** The parts of a context, in tokens. */
export interface Room {
  /** The size at which the host compacts. */
  threshold: number;
  /** The system prompt and the tools. */
  fixed: number;
  /** The turns that stay as they are. */
  kept: number;
}

/** Half of what is free under the threshold, or less where that already brings the request to the aim. */
export function archiveTokens({ threshold, fixed, kept }: Room): number {
  const half = (threshold - fixed - kept) / 2;
  const aim = Math.max(AIM * threshold - fixed - kept, FLOOR * threshold);
  return Math.max(MIN_TOKENS, Math.floor(Math.min(half, aim)));
}

/** Halves `tokens` until it is within `limit`. Coarse steps keep a replay the same while the limit drifts. */
export function halveToFit(tokens: number, limit: number): number {
  let fitted = tokens;
  while (fitted > limit && fitted > MIN_TOKENS) fitted = Math.floor(fitted / 2);
  return Math.max(MIN_TOKENS, fitted);
}

/** Lowers what the user allows to what the route has left beside the `live` rest of the request. */
export function shareRoute(
  wanted: Budget & { tokens: number; bytes: number },
  route: Resolution,
  live: Measure,
): Required<Budget> {
  const { crowded, maxRequestBytes } = route;
  const tooWide = crowded && Math.max(live.largestEdge, route.width, route.height) > crowded.maxEdge;
  const images = Math.min(route.maxImages, tooWide ? crowded.images : route.maxImages) - live.images;
  let { tokens } = wanted;
  // Where the route's limit is unknown, the frames' own allowance has to cover the live images too.
  let bytes = wanted.bytes - live.imageBytes;
  if (maxRequestBytes !== undefined) {
    const bytesPerToken = route.charsPerToken * BYTES_PER_CHAR;
    const spare = maxRequestBytes - live.imageBytes - live.tokens * bytesPerToken;
    const step = Math.ceil(maxRequestBytes * BYTE_STEP);
    tokens = halveToFit(tokens, spare / 2 / bytesPerToken);
    bytes = Math.min(wanted.bytes, Math.floor((spare - tokens * bytesPerToken) / step) * step);
  }
  const frames = bytes > 0 ? Math.max(0, Math.min(wanted.frames ?? route.defaultFrames, images)) : 0;
  return { tokens, frames, bytes: Math.max(0, bytes), text: TEXT_TOKENS };
}
