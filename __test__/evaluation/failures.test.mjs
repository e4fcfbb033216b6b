import { describe, expect, test, vi } from "vitest";
import { benchmark, calibrate } from "../../index.js";

const setup = { model: { id: "claude-fable-5" }, frameSize: 640, chars: 20_000, seed: 1 };

describe.each([
  ["calibrate", calibrate],
  ["benchmark", benchmark],
])("%s", (_, run) => {
  test("an abort ends a request that ignores its signal, and no other follows", async () => {
    const controller = new AbortController();
    const reason = new Error("cancelled");
    const ask = vi.fn(() => new Promise(() => setImmediate(() => controller.abort(reason))));
    await expect(run({ ...setup, ask, signal: controller.signal })).rejects.toBe(reason);
    expect(ask).toHaveBeenCalledExactlyOnceWith(expect.any(Array), { signal: controller.signal });
  });

  test("an abort while progress is shown sends nothing", async () => {
    const controller = new AbortController();
    const ask = vi.fn();
    const running = run({ ...setup, ask, signal: controller.signal, onProgress: () => controller.abort() });
    await expect(running).rejects.toMatchObject({ name: "AbortError" });
    expect(ask).not.toHaveBeenCalled();
  });

  test("a provider's error is reported, not scored as a misreading", async () => {
    const cause = new Error("429 rate limited");
    const ask = vi.fn().mockRejectedValue(cause);
    const message = expect.stringContaining("429 rate limited");
    await expect(run({ ...setup, ask })).rejects.toMatchObject({ code: "ASK_FAILED", message, cause });
    expect(ask).toHaveBeenCalledOnce();
  });

  test.each([
    ["options", undefined],
    ["model", { ...setup, model: undefined, ask: async () => "" }],
    ["ask", setup],
    ["ask", { ...setup, ask: async () => ({ content: [] }) }],
    ["seed", { ...setup, seed: 0.5, ask: async () => "" }],
    ["onProgress", { ...setup, onProgress: true, ask: async () => "" }],
    ["frameSize", { ...setup, frameSize: -1, ask: async () => "" }],
  ])("bad %s is named", async (name, options) => {
    await expect(run(options)).rejects.toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringContaining(name),
    });
  });
});

test.each([
  ["chars", { chars: 1e9 }],
  ["chars", { chars: "many" }],
  ["takes no images", { model: { id: "coder", input: ["text"] } }],
])("benchmark refuses before it spends: %s", async (text, options) => {
  const ask = vi.fn();
  await expect(benchmark({ ...setup, ...options, ask })).rejects.toThrow(text);
  expect(ask).not.toHaveBeenCalled();
});
