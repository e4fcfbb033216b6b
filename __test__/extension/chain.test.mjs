import { expect, test } from "vitest";
import { runChain } from "../../dist/chain/methods.js";
import { runRecall } from "../../dist/chain/recall-tool.js";
import { syntheticSession } from "../../dist/evaluation/synthetic/session.js";

const model = { id: "claude-fable-5", provider: "anthropic" };
const messages = syntheticSession({ chars: 150_000, seed: 2 });
const job = (order, fields, options) => ({
  order,
  messages,
  historyTokens: 5000,
  options: { model, budget: { tokens: 20_000 }, ...options },
  ...fields,
});

test("the first method that fits wins, and no later one runs", async () => {
  const asked = [];
  const outcome = await runChain(job(["snapcompact", "handoff"], { ask: async (prompt) => asked.push(prompt) }));
  expect(outcome).toMatchObject({ method: "snapcompact", failures: [] });
  expect(asked).toEqual([]);
});

test("a handoff gets bounded history, and its checkpoint serves recall", async () => {
  const asked = [];
  const { text, history } = await runChain(job(["handoff"], { ask: async (prompt) => asked.push(prompt) && " note " }));
  expect(text).toBe("note");
  expect(asked[0].text.length).toBeLessThan(5000 * 4);
  const listed = await runRecall(
    { action: "list", turn: 1, query: null },
    { current: { checkpoint: history.checkpoint, store: {} } },
  );
  expect(listed).toContain("user");
});

test("a total failure gives each method's reason", async () => {
  const fields = {
    noFrames: "images are blocked",
    ask: async () => "",
    soft: async () => ({ value: "long", tokens: 30_000 }),
    accept: () => Promise.reject(new Error("the host refused")),
  };
  const { failures } = await runChain(job(["snapcompact", "handoff", "soft", "shake"], fields)).catch((error) => error);
  expect(failures.map(({ reason }) => reason)).toEqual([
    "images are blocked",
    "the model's reply was empty",
    "its 30000 tokens exceed the budget of 20000",
    "the host refused",
  ]);
});

test("a summary that does not shrink its source loses", async () => {
  const short = { messages: [{ role: "user", content: "Hello." }], ask: async () => "A much longer note. ".repeat(50) };
  await expect(runChain(job(["handoff"], short))).rejects.toThrow(/no fewer than/);
});

test("a cancel rejects with its reason, and tries nothing more", async () => {
  const controller = new AbortController();
  const ask = async () => {
    controller.abort("stop");
    throw new Error("connection closed");
  };
  await expect(runChain(job(["handoff", "shake"], { ask }, { signal: controller.signal }))).rejects.toBe("stop");
});
