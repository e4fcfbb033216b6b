/** A running Pi or OMP, driven over its RPC mode. */
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** A host may follow a turn with a compaction or a retry. This long without any event, it has not. */
const QUIET_MS = 250;

/** Shorter than a test's own limit, so that a hang shows the last events. */
const WAIT_MS = 60_000;

export class Rpc {
  events = [];
  stderr = "";
  /** The answer to the next confirmation dialogs. */
  confirms = true;
  #child;
  #exited;
  #emitter = new EventEmitter();
  #nextId = 0;

  constructor([command, ...args], options) {
    this.#child = spawn(command, args, options);
    this.#exited = once(this.#child, "close");
    this.#child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#receive(line));
  }

  #receive(line) {
    if (!line.startsWith("{")) return;
    const event = JSON.parse(line);
    this.events.push(event);
    if (event.method === "confirm")
      this.#write({ type: "extension_ui_response", id: event.id, confirmed: this.confirms });
    if (event.type === "response") this.#emitter.emit(`response ${event.id}`, event);
  }

  #write(message) {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Resolves to the response's data, and rejects with its error. */
  async send(type, fields = {}) {
    const id = String(this.#nextId++);
    const answered = once(this.#emitter, `response ${id}`);
    this.#write({ id, type, ...fields });
    const gone = this.#exited.then(() => [{ error: `The host exited: ${this.stderr}` }]);
    const [response] = await Promise.race([answered, gone]);
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  async until(condition) {
    const deadline = Date.now() + WAIT_MS;
    while (!condition()) {
      if (Date.now() > deadline)
        throw new Error(`Gave up waiting, after ${JSON.stringify(this.events.slice(-3)).slice(-2000)}`);
      if (this.#child.exitCode !== null) throw new Error(`The host exited: ${this.stderr}`);
      await sleep(10);
    }
  }

  async #settle() {
    const count = (pattern) => this.events.filter(({ type }) => pattern.test(type)).length;
    for (;;) {
      const { isStreaming, isCompacting } = await this.send("get_state");
      const seen = this.events.length;
      await sleep(QUIET_MS);
      const retrying =
        this.events.findLast(({ type }) => /^auto_retry|^agent_start/.test(type))?.type === "auto_retry_start";
      const compacting = isCompacting || count(/compaction_start$/) > count(/compaction_end$/);
      if (!isStreaming && !compacting && !retrying && seen === this.events.length) return;
    }
  }

  /** Sends a prompt, and waits for all that the host does because of it. */
  async prompt(message, images) {
    const from = this.events.length;
    await this.send("prompt", { message, images });
    await this.until(() => this.events.slice(from).some(({ type }) => type === "agent_end"));
    await this.#settle();
  }

  /** Runs a slash command, and resolves to the first notice that matches. */
  async command(text, expected = /./) {
    const from = this.notices.length;
    const notice = () => this.notices.slice(from).find((message) => expected.test(message));
    await this.send("prompt", { message: text });
    await this.until(notice);
    return notice();
  }

  compact(customInstructions) {
    return this.send("compact", { customInstructions });
  }

  setModel(route) {
    const [provider, modelId] = route.split("/");
    return this.send("set_model", { provider, modelId });
  }

  answer() {
    return this.send("get_last_assistant_text").then((data) => data?.text);
  }

  get notices() {
    return this.events.filter(({ method }) => method === "notify").map(({ message }) => message);
  }

  get footers() {
    return this.events.filter(({ statusKey }) => statusKey === "snapcompact").map(({ statusText }) => statusText);
  }

  async stop() {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 10_000);
    await this.#exited;
    clearTimeout(timer);
  }
}
