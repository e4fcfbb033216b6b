/** Finds the checkpoint behind a compaction. The session's messages are the truth, so a lost one is made again. */
import { cleanUp, compact, release, replay } from "../api.js";
import { MIN_TOKENS } from "../chain/budget.js";
import { ChainError, reasonOf } from "../chain/methods.js";
import type { Archive, Archives } from "../chain/recall-tool.js";
import { type ErrorCode, SnapcompactError } from "../errors.js";
import { isRecord } from "../session/entry.js";
import type { Checkpoint, CompactOptions, Message, Replay, ReplayOptions, StoreOptions } from "../types.js";
import type { Mask } from "./agent/agent.js";
import { masked } from "./masking.js";
import type { SessionStore } from "./store.js";
import type { Pass, Timeline } from "./timeline.js";

/** What `compact` needs to retire a span. */
export interface Source {
  messages: Message[];
  options: Pick<CompactOptions, "previous" | "previousSummary" | "dir" | "keyFile">;
}

/** For a call that is made only for its checkpoint. */
const UNDRAWN = { budget: { tokens: MIN_TOKENS, frames: 0 }, force: true };

function failedWith(error: unknown, ...codes: ErrorCode[]): boolean {
  if (error instanceof ChainError) return error.failures.some((failure) => failedWith(failure.error, ...codes));
  return error instanceof SnapcompactError && codes.includes(error.code);
}

const isDiskFault = (error: unknown): boolean =>
  failedWith(error, "BAD_SIGNATURE", "ARCHIVE_DAMAGED", "STORE_FAILED") || (isRecord(error) && "syscall" in error);

/** A malformed checkpoint is an invalid argument. */
const isLost = (error: unknown): boolean =>
  isDiskFault(error) || failedWith(error, "UNSUPPORTED_VERSION", "INVALID_ARGUMENT");

export class SessionArchives {
  /** Without one, archives stay in memory. */
  #store: SessionStore | undefined;
  readonly #mask: Mask | undefined;
  readonly #warn: (message: string) => void;
  /** A fork has no store of its own yet, which is no fault. */
  readonly #isFork: boolean;
  /** Checkpoints made in this process, by the last entry that they cover. */
  readonly #made = new Map<string, Checkpoint>();
  readonly #inMemory: Checkpoint[] = [];

  /** Masking rules can change between runs, so an archive made under them is never stored or trusted later. */
  constructor(given: { store?: SessionStore; mask?: Mask; isFork: boolean; warn: (message: string) => void }) {
    this.#store = given.mask ? undefined : given.store;
    this.#mask = given.mask;
    this.#isFork = given.isFork;
    this.#warn = given.warn;
  }

  get folder(): string | undefined {
    return this.#store?.folder;
  }

  get #place(): StoreOptions {
    return this.#store?.options ?? {};
  }

  /** Names what an archive up to `end` holds, on any branch. */
  #key(timeline: Timeline, end: number): string {
    return [timeline.summary?.id, timeline.idAt(end - 1), timeline.idAt(timeline.lastEdit(end))].join("-");
  }

  /** Everything from the newest text summary up to `end`. */
  #whole(timeline: Timeline, end: number): Source {
    const { summary, archive } = timeline;
    const messages = timeline.messages(summary?.keeps ?? 0, end);
    // In a file that was cut down to its last compaction, the digest is all that is left.
    const before = messages.length === 0 ? archive : summary;
    const options = { ...this.#place, previousSummary: masked(before?.summary, this.#mask) };
    return { messages: masked(messages, this.#mask), options };
  }

  /** Runs `write` on disk, and in memory from the first time that the disk fails. */
  async #writing<T>(write: () => Promise<T>): Promise<T> {
    if (!this.#store) return write();
    try {
      await this.#store.open();
      return await write();
    } catch (error) {
      if (!this.#store || !isDiskFault(error)) throw error;
      this.#warn(`Archives stay in memory, as ${this.#store.folder} cannot be used: ${reasonOf(error)}`);
      this.#store = undefined;
      this.#made.clear();
      return write();
    }
  }

  /** Notes the checkpoint of all before `end`, and returns it if it will outlive the process. */
  remember(timeline: Timeline, end: number, checkpoint: Checkpoint): Checkpoint | undefined {
    this.#made.set(this.#key(timeline, end), checkpoint);
    if (!this.#store) this.#inMemory.push(checkpoint);
    return this.#store && checkpoint;
  }

  /** Calls `use` with the checkpoint of a pass, and again with a new one if that turns out to be lost. */
  async #using<T>(timeline: Timeline, pass: Pass, call: ReplayOptions, use: (archive: Archive) => Promise<T>) {
    const key = this.#key(timeline, pass.keeps);
    const recorded = this.#store && timeline.lastEdit(pass.keeps) < pass.position ? pass.record?.checkpoint : undefined;
    const known = this.#made.get(key) ?? (await this.#store?.rebuilt(key)) ?? recorded;
    let fault: unknown;
    try {
      if (known) return await use({ checkpoint: known, store: this.#place });
    } catch (error) {
      if (!isLost(error)) throw error;
      fault = error;
    }
    const result = await this.#writing(async () => {
      const { messages, options } = this.#whole(timeline, pass.keeps);
      const { checkpoint } = await compact(messages, { ...call, ...options, force: true });
      this.remember(timeline, pass.keeps, checkpoint);
      await this.#store?.open({ [key]: checkpoint });
      return use({ checkpoint, store: this.#place });
    });
    if (fault && !(this.#isFork && known === recorded)) {
      this.#warn(`The archive was rebuilt from this session's messages. ${reasonOf(fault)}`);
    }
    return result;
  }

  replay(timeline: Timeline, pass: Pass, options: ReplayOptions): Promise<Replay> {
    return this.#using(timeline, pass, options, ({ checkpoint, store }) =>
      replay(checkpoint, { ...options, ...store }),
    );
  }

  /** Runs `job` on what retires everything before `end`. `shown` has to give the archive as it was last sent. */
  retire<T>(timeline: Timeline, end: number, shown: ReplayOptions, job: (source: Source) => Promise<T>): Promise<T> {
    const { archive } = timeline;
    return this.#writing(() => {
      if (!archive) return job(this.#whole(timeline, end));
      const messages = masked(timeline.messages(archive.keeps, end), this.#mask);
      return this.#using(timeline, archive, shown, ({ checkpoint, store }) =>
        job({ messages, options: { ...store, previous: checkpoint } }),
      );
    });
  }

  /** The turns that a text summary replaced. Few sessions ask for them, so they are never stored. */
  async #earlier(timeline: Timeline, signal?: AbortSignal): Promise<Archive | undefined> {
    const pass = timeline.shown ? timeline.summary : timeline.latest;
    if (!pass) return undefined;
    const key = `before-${this.#key(timeline, pass.keeps)}`;
    let checkpoint = this.#made.get(key);
    if (!checkpoint) {
      const messages = masked(timeline.messages(0, pass.keeps), this.#mask);
      if (messages.length === 0) return undefined;
      ({ checkpoint } = await compact(messages, { ...UNDRAWN, signal }));
      this.#made.set(key, checkpoint);
      this.#inMemory.push(checkpoint);
    }
    return { checkpoint, store: { signal } };
  }

  /** Everything that the recall tool can read. */
  async readable(timeline: Timeline, shown: ReplayOptions): Promise<Archives> {
    const earlier = await this.#earlier(timeline, shown.signal);
    if (!timeline.shown) return { earlier };
    // The replay proves the checkpoint, so that a model's bad argument is never taken for a lost archive.
    return this.#using(timeline, timeline.shown, shown, async ({ checkpoint, store }) => {
      await replay(checkpoint, { ...shown, ...store });
      return { earlier, current: { checkpoint, store: { ...store, signal: shown.signal } } };
    });
  }

  /** Drops the cached frames, which pile up as pages are laid out anew. The exact text stays. */
  async tidy(): Promise<void> {
    const { dir } = this.#place;
    if (dir) await cleanUp({ dir });
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#inMemory.splice(0).map(release));
    this.#made.clear();
  }
}
