// Measurements that need a process of their own. Prints one as JSON.
const [what, name] = process.argv.slice(2);
const model = { id: "claude-fable-5", api: "anthropic-messages" };

const MEASURES = {
  async start() {
    const started = performance.now();
    if (name === "peer") await (await import("@oh-my-pi/snapcompact")).renderMany("First frame.", { model });
    else await (await import("../index.js")).renderFrames("First frame.", { model });
    return performance.now() - started;
  },

  /** The session is read a line at a time, so that the peak before the call is the messages themselves. */
  async compact() {
    const { compact } = await import("../index.js");
    const { open } = await import("node:fs/promises");
    const { uncached } = await import("./inputs.mjs");
    const { race } = await import("./timing.mjs");
    const messages = [];
    for await (const line of (await open(name)).readLines()) messages.push(JSON.parse(line));
    const before = process.memoryUsage().rss;
    // Sampled, since the system's own peak carries over from the parent process.
    let peak = before;
    const sample = () => {
      peak = Math.max(peak, process.memoryUsage.rss());
    };
    const timer = setInterval(sample, 1);
    await compact(messages, { model, force: true });
    clearInterval(timer);
    sample();
    const addedMb = (peak - before) / 1e6;
    const [{ ms }] = await race(3, () => compact(uncached(messages), { model, force: true }));
    return { ms, addedMb };
  },

  /** Each request has another budget, so that the caches fill and have to evict. */
  async requests() {
    const { compact, replay } = await import("../index.js");
    const { SESSION_CHARS, synthetic } = await import("./inputs.mjs");
    const { checkpoint } = await compact(synthetic(SESSION_CHARS), { model });
    const resident = [];
    for (let request = 1; request <= 1000; request++) {
      await replay(checkpoint, { budget: { tokens: 4000 + request * 7 } });
      if (request % 250 === 0) resident.push(Math.round(process.memoryUsage().rss / 1e6));
    }
    return resident;
  },
};

console.log(JSON.stringify(await MEASURES[what]()));
