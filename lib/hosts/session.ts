/** What the extension knows of one session while it is open. None of it is needed to resume. */
import { reasonOf } from "../chain/methods.js";
import { printable } from "../viewer/printable.js";
import type { Agent, Mask } from "./agent/agent.js";
import type { Context, ExtensionApi, Level } from "./agent/api.js";
import { SessionArchives } from "./archives.js";
import { Backoff } from "./backoff.js";
import { InlineDrawer } from "./inline.js";
import { SessionStore } from "./store.js";

export const NAME = "snapcompact";

/** No event follows the redraw, which takes a few milliseconds. */
const REDRAW_MS = 300;

export interface Secrets {
  mask?: Mask;
  /** Why the host's masking cannot be had, so that nothing may be drawn. */
  fault?: string;
}

export class Session {
  readonly api: ExtensionApi;
  readonly agent: Agent;
  readonly secrets: Secrets;
  readonly archives: SessionArchives;
  readonly inline = new InlineDrawer();
  /** That of the newest hook. */
  context: Context;
  /** Cancels a running `calibrate` or `benchmark`. */
  evaluation?: AbortController;
  /** Why methods were passed over in the last compaction. */
  failures = "";
  /** True when the request being built differs from the host's own. */
  rewritten = false;
  readonly #backoffs = new Map<string, Backoff>();
  /** Notices that wait for the terminal to be drawn anew. */
  #held?: [string, Level][];
  #releasing?: NodeJS.Timeout;
  readonly #told = new Set<string>();

  static async open(api: ExtensionApi, agent: Agent, context: Context): Promise<Session> {
    const secrets = await agent.mask(context).then(
      (mask) => ({ mask }),
      (error) => ({ fault: `the host's secret masking cannot be applied to frames (${reasonOf(error)})` }),
    );
    return new Session(api, agent, context, secrets);
  }

  private constructor(api: ExtensionApi, agent: Agent, context: Context, secrets: Secrets) {
    const file = context.sessionManager.getSessionFile();
    this.api = api;
    this.agent = agent;
    this.context = context;
    this.secrets = secrets;
    this.archives = new SessionArchives({
      store: file && !secrets.fault ? new SessionStore(agent.dir, file) : undefined,
      mask: secrets.mask,
      isFork: Boolean(context.sessionManager.getHeader()?.parentSession),
      warn: (message) => this.warnOnce(message),
    });
  }

  get route(): string {
    return `${this.context.model?.provider}/${this.context.model?.id}`;
  }

  /** For the current route. */
  get backoff(): Backoff {
    const backoff = this.#backoffs.get(this.route) ?? new Backoff();
    this.#backoffs.set(this.route, backoff);
    return backoff;
  }

  /** Forgets what the current route has rejected. */
  resetBackoff(): void {
    this.#backoffs.delete(this.route);
  }

  /** Without a UI it goes to standard error, which print mode keeps apart from the answer. */
  tell(message: string, level: Level = "info"): void {
    const text = printable(`${NAME}: ${message}`);
    if (this.#held) this.#held.push([message, level]);
    else if (this.context.hasUI) this.context.ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  }

  /** Both terminal UIs draw the conversation anew after a start, a move or a compaction, which wipes notices. */
  holdNotices(): void {
    clearTimeout(this.#releasing);
    if (this.context.mode === "tui") this.#held ??= [];
  }

  releaseNotices(): void {
    if (!this.#held) return;
    clearTimeout(this.#releasing);
    this.#releasing = setTimeout(() => {
      const held = this.#held ?? [];
      this.#held = undefined;
      for (const notice of held) this.tell(...notice);
    }, REDRAW_MS).unref();
  }

  async close(): Promise<void> {
    clearTimeout(this.#releasing);
    this.evaluation?.abort();
    await this.archives.close();
  }

  warnOnce(message: string): void {
    if (!this.#told.has(message)) this.tell(message, "warning");
    this.#told.add(message);
  }

  setFooter(text: string | undefined): void {
    this.context.ui.setStatus(NAME, text && `${NAME}: ${text}`);
  }
}
