/** Builds session files in the form that Pi and OMP write. */
import { fileURLToPath } from "node:url";

export const EXAMPLE = fileURLToPath(new URL("../../examples/session.jsonl", import.meta.url));
export const HEADER = { type: "session", version: 3, id: "s1", timestamp: "2026-01-01T00:00:00.000Z", cwd: "/app" };
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const message = (fields) => ({ type: "message", message: fields });
export const user = (text) => message({ role: "user", content: [{ type: "text", text }] });
export const assistant = (text, more) => message({ role: "assistant", content: [{ type: "text", text }], ...more });

export function toolRun(id, command, output) {
  return [
    message({ role: "assistant", content: [{ type: "toolCall", id, name: "bash", arguments: { command } }] }),
    message({ role: "toolResult", toolCallId: id, toolName: "bash", content: [{ type: "text", text: output }] }),
  ];
}

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Entries get the ids e1, e2 and so on. Each follows the one before it, unless it names another parent. */
export function session(entries, header = HEADER) {
  return jsonl([header, ...entries.map((entry, n) => ({ id: `e${n + 1}`, parentId: n ? `e${n}` : null, ...entry }))]);
}

export const textsOf = ({ messages }) => messages.map((m) => m.summary ?? m.content[0]?.text ?? m.content);
