/** All that the commands say goes through here, so no text from a session can act on the terminal. */
import { once } from "node:events";
import { printable } from "../viewer/printable.js";

/** A terminal gets one line that is redrawn. A log gets a line for each step of work that is really long. */
const PROGRESS_MS = { terminal: 250, log: 2000 };

/** Pads each column but the last to its widest cell. The columns in `right` are set flush right. */
export function table(rows: string[][], right: number[] = []): string {
  const width = (column: number): number => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  const pad = (cell: string, column: number): string =>
    right.includes(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

export class Terminal {
  readonly json: boolean;
  readonly #quiet: boolean;
  #timer: NodeJS.Timeout | undefined;
  #step = "";
  #percent = "";
  /** The progress text now on the screen, or last logged. */
  #shown = "";

  constructor({ json, quiet }: { json: boolean; quiet: boolean }) {
    this.json = json;
    this.#quiet = quiet;
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      // `head` and `less` close the pipe when they have seen enough.
      if (error.code !== "EPIPE") this.note(`snapcompact: Cannot write to standard output: ${error.message}`);
      process.exit(error.code === "EPIPE" ? process.exitCode : 1);
    });
  }

  /** Names the work in hand. It shows only when the command has run for a while. */
  progress(step: string, done = 0, total = 0): void {
    this.#step = step;
    this.#percent = total > 0 ? ` ${Math.floor((100 * done) / total)}%` : "";
    if (this.#quiet) return;
    this.#timer ??= setInterval(() => this.#tick(), PROGRESS_MS[process.stderr.isTTY ? "terminal" : "log"]).unref();
  }

  #tick(): void {
    if (process.stderr.isTTY) {
      const line = `${this.#step}${this.#percent} (${process.uptime().toFixed(1)} s)`;
      process.stderr.write(`\r${line.padEnd(this.#shown.length)}`);
      this.#shown = line;
    } else if (this.#shown !== this.#step) {
      process.stderr.write(`${this.#step}...\n`);
      this.#shown = this.#step;
    }
  }

  #endProgress(): void {
    if (this.#timer === undefined) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    if (this.#shown && process.stderr.isTTY) process.stderr.write(`\r${" ".repeat(this.#shown.length)}\r`);
    this.#shown = "";
  }

  /** Says something that is no part of the result. */
  note(text: string): void {
    this.#endProgress();
    process.stderr.write(`${printable(text)}\n`);
  }

  warn(message: string): void {
    this.note(`snapcompact: warning: ${message}`);
  }

  async write(text: string): Promise<void> {
    this.#endProgress();
    if (!process.stdout.write(printable(text))) await once(process.stdout, "drain");
  }

  print(text: string): Promise<void> {
    return this.write(text.endsWith("\n") ? text : `${text}\n`);
  }

  /** Prints the outcome of a command in the form asked for. */
  result(value: object, text: string): Promise<void> {
    return this.print(this.json ? JSON.stringify(value, null, 2) : text);
  }

  async fail(error: { code: string; message: string }): Promise<void> {
    this.note(`snapcompact: ${error.message}`);
    if (this.json) await this.result({ error }, "");
  }
}
