import { createHash } from "node:crypto";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readSession } from "../../dist/session/index.js";
import { scratch, scratchFile } from "./scratch.mjs";
import { assistant, HEADER, jsonl, message, PIXEL, session, textsOf, user } from "./sessions.mjs";

const read = (content, options) => readSession(scratchFile(content), options);
const texts = async (entries, options) => textsOf(await read(session(entries), options));
const compaction = (summary, firstKeptEntryId, more) => ({ type: "compaction", summary, firstKeptEntryId, ...more });
const edit = (targetId, replacement) => ({ type: "context_edit", targetId, replacement });

describe("versions", () => {
  const old = { type: "session", id: "s1", cwd: "/old", provider: "anthropic", modelId: "claude-sonnet-4-5" };

  test("version 1 is a plain list, with the model in its header", async () => {
    const result = await read(jsonl([old, user("a"), { type: "thinking_level_change" }, user("b")]));
    expect(textsOf(result)).toEqual(["a", "b"]);
    expect(result).toMatchObject({ cwd: "/old", model: { id: "claude-sonnet-4-5" }, warnings: [] });
  });

  test("a version 1 compaction counts entries from the header", async () => {
    const entries = [user("a"), user("b"), { type: "compaction", summary: "S", firstKeptEntryIndex: 2 }, user("c")];
    expect(textsOf(await read(jsonl([old, ...entries])))).toEqual(["S", "b", "c"]);
  });

  test("a version 2 hook message is a custom message", async () => {
    const { messages } = await read(
      session([message({ role: "hookMessage", content: "x" })], { ...HEADER, version: 2 }),
    );
    expect(messages).toEqual([{ role: "custom", content: "x" }]);
  });

  test("a later version is read, with a warning", async () => {
    const result = await read(session([user("a"), { type: "novelty" }, user("b")], { ...HEADER, version: 9 }));
    expect(textsOf(result)).toEqual(["a", "b"]);
    expect(result.warnings).toEqual([expect.stringContaining("version 9")]);
  });
});

describe("branches", () => {
  test("only the branch of the last entry is read, with its summary of the one left", async () => {
    const back = { type: "branch_summary", summary: "tried b", parentId: "e1" };
    expect(await texts([user("a"), user("b"), back, user("c")])).toEqual(["a", "tried b", "c"]);
  });

  test("an entry that is no message can be the tip", async () => {
    expect(await texts([user("a"), user("b"), { type: "label", parentId: "e1" }])).toEqual(["a"]);
  });

  test("a second root starts afresh", async () => {
    expect(await texts([user("a"), { ...user("b"), parentId: null }])).toEqual(["b"]);
  });

  test("a loop of parents ends, with a warning", async () => {
    const result = await read(session([{ ...user("a"), parentId: "e2" }, user("b")]));
    expect(textsOf(result)).toEqual(["a", "b"]);
    expect(result.warnings).toEqual([expect.stringContaining("own ancestor")]);
  });
});

describe("earlier compactions", () => {
  const twice = [user("a"), user("b"), compaction("S1", "e2"), user("c"), compaction("S2", "e2"), user("d")];

  test("the newest summary stands for what it retired", async () => {
    const result = await read(session(twice));
    expect(textsOf(result)).toEqual(["S2", "b", "c", "d"]);
    expect(result.retired).toBe(1);
  });

  test("fullHistory reads the messages in place of the summaries", async () => {
    expect(await texts(twice, { fullHistory: true })).toEqual(["a", "b", "c", "d"]);
  });

  test("one that kept nothing", async () => {
    expect(await texts([user("a"), compaction("S", "e2"), user("b")])).toEqual(["S", "b"]);
  });

  test("one on an abandoned branch does not count", async () => {
    expect(await texts([user("a"), compaction("S", "e2"), { ...user("b"), parentId: "e1" }])).toEqual(["a", "b"]);
  });

  test.each([
    ["ours", { summary: "[snapcompact] 3 turns" }],
    ["OMP's frames", { preserveData: { snapcompact: { frames: [] } } }],
    ["a provider's opaque state", { preserveData: { openaiRemoteCompaction: { provider: "openai" } } }],
    ["a rollover", { details: { kind: "experimental-context-rollover" } }],
    ["an empty summary", { summary: "" }],
  ])("the messages behind a stub are read again: %s", async (_, stub) => {
    const entries = [user("a"), compaction("S", "e2"), user("b"), compaction("stub", "e4", stub), user("c")];
    expect(await texts(entries)).toEqual(["S", "b", "c"]);
  });

  test("a summary with no messages before it is all that is left of them", async () => {
    expect(await texts([compaction("S", "e1"), user("a")], { fullHistory: true })).toEqual(["S", "a"]);
  });
});

describe("what the model does not see", () => {
  test("the latest edit of an entry wins", async () => {
    const edits = [edit("e1", null), edit("e2", null), edit("e2", { content: "B" })];
    const blocks = edit("e3", { content: [{ type: "text", text: "C" }] });
    expect(await texts([user("a"), assistant("b"), user("c"), ...edits, blocks])).toEqual(["B", "C"]);
  });

  test("an edit on another branch does not apply", async () => {
    expect(await texts([user("a"), edit("e1", null), { ...user("b"), parentId: "e1" }])).toEqual(["a", "b"]);
  });

  test("system prompts, !! commands, retried turns, quoted thinking and extensions' state are left out", async () => {
    const { messages } = await read(
      session([
        message({ role: "system", content: "HIDDEN" }),
        message({ role: "bashExecution", command: "env", output: "HIDDEN", excludeFromContext: true }),
        assistant("HIDDEN", { retryRecovery: { attempt: 1 } }),
        { type: "custom_message", customType: "interrupted-thinking", content: "HIDDEN" },
        { type: "custom_message", customType: "prewalk-plan", content: "HIDDEN" },
        { type: "custom", customType: "todo", data: { text: "HIDDEN" } },
        { type: "session_init", systemPrompt: "HIDDEN" },
        { type: "custom_message", customType: "lint", content: "seen", display: false, details: "HIDDEN" },
        assistant("also seen", { details: "HIDDEN", providerPayload: "HIDDEN" }),
      ]),
    );
    expect(textsOf({ messages })).toEqual(["seen", "also seen"]);
    expect(JSON.stringify(messages)).not.toContain("HIDDEN");
  });

  test("/clear ends all before it, summaries and notes too", async () => {
    const notes = (text) => ({ type: "custom", customType: "experimental_context_notes", data: { version: 1, text } });
    const cleared = [user("a"), compaction("S", "e1"), notes("old"), { type: "reset_boundary" }, user("b")];
    expect(await texts(cleared)).toEqual(["b"]);
    expect(await texts([...cleared, notes("first"), notes("second")])).toEqual(["second", "b"]);
  });
});

describe("title and model", () => {
  test("OMP's title line stands above the header, and a side model is not the reader", async () => {
    const slot = jsonl([{ type: "title", v: 1, title: "Fix the build", pad: "    " }]);
    const models = [
      { type: "model_change", model: "openrouter/anthropic/claude-fable-5" },
      { type: "model_change", model: "openai/gpt-4o-mini", role: "smol" },
    ];
    expect(await read(slot + session([user("a"), ...models], { ...HEADER, title: "Stale" }))).toMatchObject({
      title: "Fix the build",
      model: { id: "anthropic/claude-fable-5", provider: "openrouter" },
    });
  });

  test("Pi's name, and the model that answered last", async () => {
    const entries = [
      { type: "model_change", provider: "openai", modelId: "gpt-5.5" },
      assistant("a", { provider: "anthropic", model: "claude-fable-5" }),
      { type: "session_info", name: "Named" },
    ];
    expect(await read(session(entries))).toMatchObject({ title: "Named", model: { id: "claude-fable-5" } });
  });
});

describe("OMP's images", () => {
  const bytes = Buffer.from(PIXEL, "base64");
  const hash = createHash("sha256").update(bytes).digest("hex");
  const image = (name) => ({ type: "image", mimeType: "image/png", data: `blob:sha256:${name}` });
  const shown = (name) => session([message({ role: "user", content: [image(name)] })]);
  afterEach(() => vi.unstubAllEnvs());

  test("come from the folder beside sessions/", async () => {
    const entries = [
      message({ role: "user", content: [image(hash)] }),
      message({ role: "bashExecution", images: [image(hash)] }),
    ];
    const agent = scratch({ "sessions/-app/s.jsonl": session(entries), [`blobs/${hash}`]: bytes });
    const { messages, warnings } = await readSession(join(agent, "sessions/-app/s.jsonl"));
    expect([messages[0].content[0].data, messages[1].images[0].data, warnings]).toEqual([PIXEL, PIXEL, []]);
  });

  test("come from the agent directory for a copied session", async () => {
    vi.stubEnv("PI_CODING_AGENT_DIR", scratch({ [`blobs/${hash}`]: bytes }));
    expect((await read(shown(hash))).messages[0].content[0].data).toBe(PIXEL);
  });

  test.each([
    ["missing", "0".repeat(64)],
    ["altered", hash],
    ["named by a path", "../private.png"],
  ])("one that is %s becomes a note", async (_, name) => {
    vi.stubEnv("PI_CODING_AGENT_DIR", scratch({ [`blobs/${hash}`]: "other bytes", "private.png": bytes }));
    const result = await read(shown(name));
    expect(textsOf(result)).toEqual([expect.stringContaining("image missing")]);
    expect(result.warnings).toEqual([expect.stringContaining("1 image was not found")]);
  });
});

describe("files as they are saved", () => {
  const words = ["naïve \u2028 語", "second", "third 🔥"];
  const clean = session(words.map(user));

  test.each([
    ["a byte order mark", `\ufeff${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["blank lines", `\n \n${clean.replaceAll("\n", "\n\t\n")}`],
    ["no final line end", clean.trimEnd()],
    ["UTF-16LE", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${clean}`, "utf16le").swap16()],
    ["a repeated header", clean + jsonl([HEADER])],
  ])("%s changes nothing", async (_, content) => {
    expect(await read(content)).toEqual(await read(clean));
    expect(textsOf(await read(content))).toEqual(words);
  });

  test.each(["utf8", "utf16le"])("a last line cut off inside a character is skipped: %s", async (encoding) => {
    const bytes = Buffer.from(`\ufeff${clean}`, encoding);
    const result = await read(bytes.subarray(0, bytes.indexOf("🔥", encoding) + 2));
    expect(textsOf(result)).toEqual(words.slice(0, 2));
    expect(result.warnings).toEqual([expect.stringMatching(/last line \(4\).*cut off/)]);
  });

  test("a damaged line costs that line, not all before it", async () => {
    const result = await read(clean.replace('"second"', '"sec'));
    expect(textsOf(result)).toEqual([words[0], words[2]]);
    expect(result.warnings).toEqual([expect.stringContaining("line 3"), expect.stringContaining("line 4")]);
  });

  test("a message in an entry of unknown type is not dropped in silence", async () => {
    const result = await read(clean.replace('"type":"message"', '"type":"Message"'));
    expect(textsOf(result)).toEqual(words.slice(1));
    expect(result.warnings).toEqual([expect.stringContaining("line 2")]);
  });

  test("a stray record at the end is not taken for the tip", async () => {
    expect(textsOf(await read(`${clean}{"parentId":null}\n`))).toEqual(words);
  });

  test("a line of several megabytes keeps every character", async () => {
    const long = "é語🔥".repeat(400_000);
    expect((await texts([user(long), user("b")]))[0] === long).toBe(true);
  });

  test("a legacy encoding is refused, not misread", async () => {
    await expect(read(Buffer.from(session([user("café")]), "latin1"))).rejects.toThrow(/Line 2 .* not UTF-8/);
  });
});

describe("what is not a session", () => {
  test.each([
    ["", "it is empty"],
    ["# Notes\n", "line 1 is not a whole JSON object"],
    [JSON.stringify(HEADER, null, 2), "line 1 is not a whole JSON object"],
    [Buffer.from(PIXEL, "base64"), "line 1 is not UTF-8 text"],
    [jsonl([{ type: "user", message: { role: "user" } }]), "line 1 is not a header"],
    [session([user("a")]).replaceAll("\n", "\r"), "carriage return alone"],
    [jsonl([user("a")]), "no session header before it"],
    [session([user("a")]) + session([user("b")], { ...HEADER, id: "s2" }), "a second session starts on line 3"],
  ])("case %#", async (content, why) => {
    const message = expect.stringMatching(new RegExp(`is not a Pi or OMP session: .*${why}`));
    await expect(read(content)).rejects.toMatchObject({ code: "NOT_A_SESSION", message });
  });

  test("a file over the limit is refused unread", async () => {
    const path = scratchFile("");
    truncateSync(path, 2 ** 30 + 1);
    const onProgress = vi.fn();
    await expect(readSession(path, { onProgress })).rejects.toMatchObject({ code: "TOO_LARGE" });
    expect(onProgress).not.toHaveBeenCalled();
  });
});
