/** Learns from a route's replies what it really takes and bills, so that a wrong table never jams a session. */
import { MIN_TOKENS } from "../chain/budget.js";
import { type Fault, faultOf } from "../chain/fault.js";
import type { Usage } from "../evaluation/types.js";
import type { Json } from "../session/entry.js";
import type { Budget } from "../types.js";
import { grouped } from "../viewer/wording.js";
import type { Reply } from "./agent/api.js";

/** What the extension put into a request. */
export interface Sent {
  /** The archive's tokens. */
  archive: number;
  /** Images of the archive and of inline mode. */
  images: number;
  /** The estimate for the whole request. */
  total: number;
  window: number;
}

/** Estimates of text are off by up to about this much, so a smaller difference says nothing of the frames. */
const SURCHARGE_NOISE = 1.2;
const MAX_SURCHARGE = 8;

/** The archive's least share of a request from which its price can be told. */
const TELLING_SHARE = 0.25;

/** Overflows in a row that halve the archive, before its frames are suspected. */
const HALVINGS = 2;

const half = (tokens: number): number => Math.max(MIN_TOKENS, Math.floor(tokens / 2));

/** What the provider counted for a reply and its request, or 0. */
export function billedTokens(reply: Json | undefined): number {
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = (reply?.usage ?? {}) as Usage;
  return input + cacheRead + cacheWrite + output;
}

export class Backoff {
  /** Limits that the route has shown, on top of all others. */
  cap: Pick<Budget, "tokens" | "frames"> = {};
  /** How many times the estimate the provider bills for an archive, once a reply has told. */
  surcharge?: number;
  /** The last request that was answered, with what it was billed. */
  answered?: Sent & { billed: number };
  #pending?: Sent;
  /** The most images that a request has carried and still been answered, since the last compaction. */
  #provenImages?: number;
  /** The smallest request that overflowed, by our estimate. */
  #ceiling = Number.POSITIVE_INFINITY;
  /** Since the last answer. */
  #failures = 0;
  #steps = 0;
  #capIsGuess = false;
  #retryDue = false;

  sending(sent: Sent | undefined): void {
    this.#pending = sent;
    this.#retryDue = false;
  }

  /** True once after each step down that the host has not followed with a request of its own. */
  takeRetry(): boolean {
    const due = this.#retryDue;
    this.#retryDue = false;
    return due;
  }

  /**
   * A cap from failures that may have been chance ends here. After an overflow, the new archive gets half of what the
   * real window leaves beside the `rest` of the request, however small the old one had to be.
   */
  compacting(rest: number): void {
    const stillFailing = this.#steps > 0 ? this.cap.tokens : undefined;
    const tokens = Number.isFinite(this.#ceiling) ? half(this.#ceiling - rest) : stillFailing;
    this.cap = { tokens, frames: this.#capIsGuess ? undefined : this.cap.frames };
    this.#capIsGuess = false;
    this.#provenImages = undefined;
    this.answered = undefined;
  }

  /** Takes in the reply to the pending request, and says what changed, if the user should know. */
  observe(reply: Reply): string | undefined {
    const sent = this.#pending;
    this.#pending = undefined;
    if (!sent || reply.stopReason === "aborted") return undefined;
    const isEmpty = reply.content.every(({ type, text }) => type === "text" && !text?.trim());
    if (reply.stopReason !== "error" && !isEmpty) return this.#succeeded(sent, reply);
    const error = reply.errorMessage ?? "";
    const fault = faultOf(error);
    // A request that was too large by our own count is for the host to compact.
    if (!fault || (fault === "tokens" && sent.total > sent.window)) return undefined;
    if (fault === "tokens") this.#ceiling = Math.min(this.#ceiling, sent.total);
    this.#failures++;
    if (!this.#isEvidence(sent, fault) || !this.#stepDown(sent, fault)) return undefined;
    // The host retries server errors itself, and the user may have stopped that.
    this.#retryDue = fault !== "unclear";
    const fewer =
      fault === "tokens" || sent.images === 0
        ? `in at most ${grouped(this.cap.tokens ?? 0)} tokens`
        : "in fewer frames";
    const form = this.cap.frames === 0 && sent.images > 0 ? "as text" : fewer;
    const outcome = error ? `failed (${error.slice(0, 200)})` : "got an empty reply";
    return `A request ${outcome}. History now goes ${form}; \`/snapcompact on\` tries the full size again.`;
  }

  #succeeded(sent: Sent, reply: Reply): undefined {
    const billed = billedTokens(reply);
    const input = billed - reply.usage.output;
    this.#provenImages = Math.max(this.#provenImages ?? 0, sent.images);
    if (sent.total >= this.#ceiling) this.#ceiling = Number.POSITIVE_INFINITY;
    this.#failures = 0;
    this.#steps = 0;
    // The first request after a compaction holds the least other text.
    if (!this.answered && input > 0 && sent.archive >= TELLING_SHARE * sent.total) {
      const factor = 1 + (input - sent.total) / sent.archive;
      this.surcharge = factor < SURCHARGE_NOISE ? 1 : Math.min(MAX_SURCHARGE, Math.ceil(factor * 10) / 10);
    }
    this.answered = input > 0 ? { ...sent, billed } : undefined;
    return undefined;
  }

  /** Whether this archive was accepted before, with as many images. */
  #isProven({ images }: Sent): boolean {
    return images <= (this.#provenImages ?? -1);
  }

  /** One server error is no evidence, nor is one failure of a proven archive: the newer turns are likelier to blame. */
  #isEvidence(sent: Sent, fault: Fault): boolean {
    if (fault === "images" || fault === "bytes") return true;
    if (fault === "unclear") return this.#failures > 1 && (this.#steps > 0 || !this.#isProven(sent));
    return this.#failures > 1 || !this.#isProven(sent);
  }

  /** Half the frames, then none; or for size, half the tokens again and again. False when nothing is left to try. */
  #stepDown(sent: Sent, fault: Fault): boolean {
    const shrinks = sent.archive > MIN_TOKENS && (fault === "tokens" || (fault === "bytes" && sent.images === 0));
    if (shrinks && (this.#steps < HALVINGS || sent.images === 0)) {
      this.cap = { ...this.cap, tokens: half(sent.archive) };
    } else if (sent.images > 0 && (fault !== "tokens" || sent.archive > 0)) {
      // A host answers a 413 by compacting, which gains nothing if text takes the place of the frames.
      const tokens = fault === "bytes" && this.#steps === 0 && sent.archive > 0 ? half(sent.archive) : this.cap.tokens;
      this.cap = { tokens, frames: this.#steps === 0 ? Math.floor(sent.images / 2) : 0 };
      this.#capIsGuess = fault === "unclear" || fault === "tokens" || (fault === "refused" && this.#isProven(sent));
    } else {
      // The least that we can send fails as well, so we were not the cause.
      if (this.#steps > 0) [this.cap, this.#ceiling, this.#steps] = [{}, Number.POSITIVE_INFINITY, 0];
      return false;
    }
    this.#steps++;
    return true;
  }
}
