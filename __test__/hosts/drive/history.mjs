/** Made-up sessions and pictures for the hosts to work on. */
import { PNG } from "pngjs";
import { syntheticSession } from "../../../dist/evaluation/synthetic/session.js";

export const RULE = "Standing rule: never run `make deploy-7Q4z` without asking me first.";

/** Sits in the middle of a long tool result, where only recall reaches it. */
export const BURIED = "buried-token-C0O1lI8B";

export const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
export const assistant = (...content) => ({
  role: "assistant",
  content: content.map((block) => (typeof block === "string" ? { type: "text", text: block } : block)),
});

export const logLines = (count, tag = "step") =>
  Array.from(
    { length: count },
    (_, line) => `${tag} ${line}: checked module_${(line * 7919) % 1009}.ts and found nothing to change`,
  ).join("\n");

export function toolTurn(id, output) {
  return [
    assistant({ type: "toolCall", id, name: "bash", arguments: { command: `cat ${id}.log` } }),
    { role: "toolResult", toolCallId: id, toolName: "bash", content: [{ type: "text", text: output }], isError: false },
  ];
}

/** The rule, a buried token, the `early` messages, then about `chars` characters of coding work. */
export function history(chars, early = []) {
  return [
    user(RULE),
    ...toolTurn("buried", `${logLines(150)}\n${BURIED}\n${logLines(150)}`),
    assistant("Understood."),
    ...early,
    ...syntheticSession({ chars, seed: 1 }),
  ];
}

/** The lines of a session file that both hosts resume. */
export function sessionLines(messages, cwd, route) {
  const [provider, model] = route.split("/");
  const start = Date.UTC(2026, 0, 1);
  const zero = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...zero, totalTokens: 0, cost: { ...zero, total: 0 } };
  const id = (index) => index.toString(16).padStart(8, "0");
  const entries = messages.map((given, index) => {
    const link = {
      id: id(index),
      parentId: index > 0 ? id(index - 1) : null,
      timestamp: new Date(start + index).toISOString(),
    };
    if (given.type) return { ...link, ...given };
    const calls = given.role === "assistant" && given.content.some(({ type }) => type === "toolCall");
    const reply = { api: "anthropic-messages", provider, model, usage, stopReason: calls ? "toolUse" : "stop" };
    return {
      type: "message",
      ...link,
      message: { ...given, ...(given.role === "assistant" && reply), timestamp: start + index },
    };
  });
  const header = {
    type: "session",
    version: 3,
    id: crypto.randomUUID(),
    timestamp: new Date(start).toISOString(),
    cwd,
  };
  return [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

/** A screenshot. `noisyRows` of it do not compress. */
export function screenshot(width, height, noisyRows = 0) {
  const png = new PNG({ width, height });
  png.data.fill(200);
  for (let at = 0, state = 1; at < noisyRows * width * 4; at++) {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    png.data[at] = at % 4 === 3 ? 255 : state >>> 24;
  }
  return { type: "image", mimeType: "image/png", data: PNG.sync.write(png).toString("base64") };
}
