import { recall } from "../../api.js";
import type { RecallRequest } from "../../types.js";
import type { Command } from "../arguments.js";
import { usageError } from "../failure.js";
import type { Flags } from "../flags.js";
import { loadArchive } from "../sources.js";

/** `7`, `7-9`, or `7-` for all from 7 on. */
function parseRange(text: string | undefined, what: string): (number | undefined)[] {
  if (text === undefined) return [];
  const [, first, dash, last] = /^(\d{1,9})(?:([-–])(\d{1,9})?)?$/.exec(text) ?? [];
  if (first === undefined) throw usageError(`${what} is "${text}"; give a number or a range, as in 7, 7-9 or 7-.`);
  return [first, dash ? last : first].map((bound) => (bound === undefined ? undefined : Number(bound)));
}

function parseRequest([action = "list", ...rest]: string[], flags: Flags): RecallRequest {
  if (action !== "list" && action !== "read" && action !== "search") {
    throw usageError(`"${action}" is not an action. Give list, read or search.`);
  }
  const query = action === "search" ? rest.shift() : undefined;
  if (action === "search" && query === undefined) throw usageError("Give the text to search for.");
  if (rest.length > 1) throw usageError(`"${rest[1]}" is one argument too many. Write a range as ${rest.join("-")}.`);
  const [from, to] = parseRange(rest[0], query === undefined ? "TURNS" : "Quote a TEXT that has spaces. TURNS");
  const [fromLine, toLine] = parseRange(flags.lines, "--lines");
  if (fromLine !== undefined && (action !== "read" || from === undefined || from !== to)) {
    throw usageError("--lines needs `read` and one turn, as in: read 7 --lines 10-40");
  }
  return { action, query, from, to, fromLine, toLine, cursor: flags.cursor };
}

export const recallCommand: Command = {
  name: "recall",
  summary: "list, read or search the exact text behind a compaction",
  usage: ["DIR [list [TURNS]]", "DIR read [TURNS]", "DIR search TEXT [TURNS]"],
  description: `Answers from the exact archive in a folder that \`snapcompact compact\` wrote, a page at a time.
TURNS is 7, 7-9 or 7- (default: all). TEXT is literal; put -- before one that starts with a dash.`,
  operands: [1, 4],
  flags: ["lines", "all", "cursor"],

  async run([folder, ...operands], flags, terminal) {
    const request = parseRequest(operands, flags);
    const { checkpoint, dir } = loadArchive(folder as string);
    terminal.progress("Reading the archive");
    let page = await recall(checkpoint, request, { dir });
    const earlier: string[] = [];
    // A page can end inside a long line, so nothing may come between two of them.
    while (flags.all && page.next) {
      if (terminal.json) earlier.push(page.text);
      else await terminal.write(page.text);
      page = await recall(checkpoint, page.next, { dir });
    }
    await terminal.result({ ...page, text: [...earlier, page.text].join("") }, page.text);
    if (page.next && !terminal.json) terminal.note(`There is more. Add --all, or --cursor ${page.next.cursor}`);
  },
};
