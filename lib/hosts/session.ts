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
  /** Notices that are pinned above the editor. */
  #held?: [string, Level][];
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
    this.#show(printable(`${NAME}: ${message}`), level);
  }

  #show(text: string, level: Level): void {
    const { hasUI, ui } = this.context;
    if (this.#held) {
      this.#held.push([text, level]);
      ui.setWidget(
        NAME,
        this.#held.flatMap(([notice]) => notice.split("\n")),
      );
    } else if (hasUI) ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  }

  /** Both terminal UIs draw the conversation anew after a start, a move or a compaction. That wipes all but a widget. */
  holdNotices(): void {
    if (this.context.mode === "tui") this.#held ??= [];
  }

  /** Moves the pinned notices into the conversation. */
  releaseNotices(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    if (held.length > 0) this.context.ui.setWidget(NAME, undefined);
    for (const notice of held) this.#show(...notice);
  }

  async close(): Promise<void> {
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
