import fc from "fast-check";
import { expect, test } from "vitest";
import { archiveTokens, MIN_TOKENS, shareRoute } from "../../dist/chain/budget.js";
import { resolveShape } from "../../index.js";

const upTo = (max) => fc.integer({ min: 0, max });
const SEED = { seed: 5, numRuns: 500 };

test("an archive takes at most half of the free room, and aims for 60% in all", () => {
  expect(archiveTokens({ threshold: 180_000, fixed: 5000, kept: 15_000 })).toBe(80_000);
  expect(archiveTokens({ threshold: 180_000, fixed: 50_000, kept: 20_000 })).toBe(38_000);
  fc.assert(
    fc.property(fc.record({ threshold: upTo(2e6), fixed: upTo(1e5), kept: upTo(1e6) }), (room) => {
      const tokens = archiveTokens(room);
      expect(tokens).toBeGreaterThanOrEqual(MIN_TOKENS);
      expect(tokens).toBeLessThanOrEqual(Math.max(MIN_TOKENS, (room.threshold - room.fixed - room.kept) / 2));
    }),
    SEED,
  );
});

test("90 frames and 15 live images give at most 100", () => {
  const route = resolveShape({ id: "claude-fable-5", provider: "anthropic" });
  const live = { tokens: 30_000, images: 15, imageBytes: 1e6, largestEdge: 1200 };
  expect(shareRoute({ tokens: 150_000, frames: 90, bytes: 3e6 }, route, live).frames).toBe(85);
});

test("frames and live images together never pass a route's count or bytes", () => {
  const base = resolveShape({ id: "claude-fable-5", provider: "anthropic" });
  const lives = fc.record({ tokens: upTo(2e5), images: upTo(120), imageBytes: upTo(8e6), largestEdge: upTo(3000) });
  fc.assert(
    fc.property(lives, upTo(200), fc.integer({ min: 1, max: 2e7 }), (live, maxImages, maxRequestBytes) => {
      const { frames, bytes } = shareRoute(
        { tokens: 80_000, bytes: 3e6 },
        { ...base, maxImages, maxRequestBytes },
        live,
      );
      if (frames === 0) return;
      expect(frames + live.images).toBeLessThanOrEqual(Math.min(maxImages, live.largestEdge > 2000 ? 20 : 200));
      expect(bytes + live.imageBytes).toBeLessThanOrEqual(maxRequestBytes);
    }),
    SEED,
  );
});
