// Compaction and the requests after it, in the real hosts. Vitest runs it, as the hosts' drivers clean up through it.
import { expect, test } from "vitest";
import { history } from "../__test__/hosts/drive/history.mjs";
import { makeWorld } from "../__test__/hosts/drive/world.mjs";
import { install } from "../__test__/hosts/dsh/harness.mjs";
import { SESSION_CHARS, synthetic, WIDE } from "./inputs.mjs";
import { median, table, timed } from "./timing.mjs";

const SIZES = { "1x": SESSION_CHARS, "10x": SESSION_CHARS * 10, "100x": SESSION_CHARS * 100 };
const headless = install("headless");
const row = table("In the hosts", "Host", "Session", "/compact, ms", "Prompt to request, ms", "Frames");

/** The median time from a prompt to the provider's having the request. */
async function promptMs(provider, prompt) {
  const times = [];
  for (let round = 0; round < 7; round++) {
    let arrived;
    provider.reply = () => {
      arrived ??= performance.now();
      return "OK";
    };
    const started = performance.now();
    await prompt("Go on.");
    times.push(arrived - started);
  }
  return median(times);
}

async function measure(name, size, provider, compact, prompt) {
  const compactMs = compact ? (await timed(compact)).ms : "";
  const requestMs = await promptMs(provider, prompt);
  const { status, images } = provider.requests.at(-1);
  expect([status, images.length > 0]).toEqual([200, Boolean(compact)]);
  row(name, size, compactMs, requestMs, images.length);
}

for (const [name, host, extension] of [
  ["Pi", "pi"],
  ["Pi, no extension", "pi", false],
  ["OMP", "omp"],
  ["OMP, built-in peer", "omp", false],
]) {
  const sizes = host === "pi" && extension === false ? {} : SIZES;
  test.for([["2 KB"], ...Object.entries(sizes)])(`${name}, %s`, async ([size, chars]) => {
    const world = await makeWorld({ host, window: 1e6, messages: chars ? history(chars) : WIDE[size]() });
    const running = await world.start({ extension });
    await measure(name, size, world.provider, chars && (() => running.compact()), (text) => running.prompt(text));
  });
}

// DSH resumes only its own logs, so the session is made of long replies, in a window that holds them.
test.for([["2 KB", 0], ...Object.entries(SIZES)])("DSH, %s", async ([size, chars]) => {
  const { open, provider } = await headless({ window: 1e6 + chars });
  provider.limits.maxBytes = Infinity;
  const { call } = await open();
  await call("start");
  for (let part = 0; part < 10; part++) {
    const texts = synthetic(chars / 10, part).map(({ content }) => content[0].text);
    provider.reply = () => (chars ? texts.join("\n") : "OK");
    await call("prompt", "Write.");
  }
  provider.reply = () => "OK";
  await call("prompt", "Thanks.");
  await measure("DSH", size, provider, chars && (() => call("command", "/compact")), (text) => call("prompt", text));
});
