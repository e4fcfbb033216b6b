/** Learns from a route's replies what it really takes and bills, so that a wrong table never jams a session. */
import { MIN_TOKENS } from "../chain/budget.js";
import type { Usage } from "../evaluation/types.js";
import type { Json } from "../session/entry.js";
import type { Budget } from "../types.js";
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

/** Nothing in the request caused these. */
const UNRELATED =
  /\b(401|402|403|404|429|529)\b|overloaded|rate.?limit|quota|billing|credit|api.?key|unauthori[sz]ed|ECONNREFUSED|ENOTFOUND|EAI_AGAIN/i;
const OVERSIZE = /\b413\b|too.(long|large|many tokens)|exceed|context.(length|window|size)|maximum prompt/i;
const IMAGES = /\b(image|vision|multimodal|media)/i;
const REFUSED = /\b(400|415|422)\b|refus/i;

/** Estimates of text are off by up to about this much, so a smaller difference says nothing of the frames. */
const SURCHARGE_NOISE = 1.2;
const MAX_SURCHARGE = 8;

/** The archive's least share of a request from which its price can be told. */
const TELLING_SHARE = 0.25;

type Fault = "size" | "images" | "unclear";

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
  /** The most images that a request has carried and still been answered. */
  #provenImages = 0;
  #unclearFailures = 0;
  #capIsGuess = false;
  /** No request has been answered under the cap yet. */
  #unconfirmed = false;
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

  /** An outage looks like a rejection, so a cap from unclear errors lasts only until the next compaction. */
  compacting(): void {
    if (this.#capIsGuess) this.cap = {};
    this.#capIsGuess = false;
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
    const fault = this.#faultOf(sent, error);
    if (!fault || !this.#stepDown(sent, fault)) return undefined;
    // The host retries server errors itself, and the user may have stopped that.
    this.#retryDue = !this.#capIsGuess;
    const form = this.cap.frames === 0 ? "as text" : "in fewer frames";
    const outcome = error ? `failed (${error.slice(0, 200)})` : "got an empty reply";
    return `A request ${outcome}. History now goes ${form}; \`/snapcompact on\` tries the full size again.`;
  }

  #succeeded(sent: Sent, reply: Reply): undefined {
    const billed = billedTokens(reply);
    const input = billed - reply.usage.output;
    this.#provenImages = Math.max(this.#provenImages, sent.images);
    this.#unclearFailures = 0;
    this.#unconfirmed = false;
    // The first request after a compaction holds the least other text.
    if (!this.answered && input > 0 && sent.archive >= TELLING_SHARE * sent.total) {
      const factor = 1 + (input - sent.total) / sent.archive;
      this.surcharge = factor < SURCHARGE_NOISE ? 1 : Math.min(MAX_SURCHARGE, Math.ceil(factor * 10) / 10);
    }
    this.answered = input > 0 ? { ...sent, billed } : undefined;
    return undefined;
  }

  #faultOf(sent: Sent, error: string): Fault | undefined {
    if (UNRELATED.test(error)) return undefined;
    if (IMAGES.test(error)) return "images";
    // A request that was too large by our own count is for the host to compact.
    if (OVERSIZE.test(error)) return sent.total <= sent.window ? "size" : undefined;
    if (sent.images > 0 && sent.images <= this.#provenImages) return undefined;
    // One server error is no evidence.
    return error === "" || REFUSED.test(error) || ++this.#unclearFailures > 1 ? "unclear" : undefined;
  }

  /** Half the frames, then none, then (for size alone) less text. False when nothing is left to try. */
  #stepDown(sent: Sent, fault: Fault): boolean {
    const tokens = fault === "size" ? Math.max(MIN_TOKENS, Math.floor(sent.archive / 2)) : this.cap.tokens;
    if (sent.images > 0) {
      this.cap = { tokens, frames: this.cap.frames === undefined ? Math.floor(sent.images / 2) : 0 };
    } else if (fault === "size" && sent.archive > MIN_TOKENS) {
      this.cap = { tokens: Math.max(MIN_TOKENS, Math.floor(sent.archive / 4)), frames: 0 };
    } else {
      // Text fails as well, so the frames were not the cause.
      if (this.#unconfirmed) this.cap = {};
      return false;
    }
    this.#unconfirmed = true;
    this.#capIsGuess = fault === "unclear" && this.#unclearFailures > 0;
    return true;
  }
}
