/** What the tests ask of the requests that the mock received. */
import { expect } from "vitest";
import { RULE } from "./history.mjs";
import { HOST } from "./world.mjs";

export const ARCHIVE = "<archived-history";

/** The size at which the host compacts by default. */
export const thresholdOf = (window) => window - Math.max(16_384, HOST === "omp" ? window * 0.15 : 0);

export const occurrences = (text, part) => text.split(part).length - 1;

/** A summariser's or a handoff's request offers no tools. */
export const sideRequests = (world) => world.requests.filter(({ tools }) => tools.length === 0);

export const warnings = (host) => host.notices.filter((notice) => !notice.includes("calibrate"));

function expectArchive(request) {
  expect(request.error).toBeUndefined();
  expect(request.text).toContain(ARCHIVE);
  expect(request.text).toContain(RULE);
}

export function expectFrames(request) {
  expectArchive(request);
  expect(request.images.length).toBeGreaterThan(0);
  for (const image of request.images) expect(image).toMatchObject({ png: true, scale: 1 });
}

export function expectText(request) {
  expectArchive(request);
  expect(request.images).toHaveLength(0);
  // Far more than the digest in the session entry.
  expect(request.text.slice(request.text.indexOf(ARCHIVE)).length).toBeGreaterThan(10_000);
}
