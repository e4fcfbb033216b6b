export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

/** Runs the contenders in turn, so that a busy moment hits all alike, and gives each one's median and last result. */
export async function race(rounds, ...contenders) {
  const runs = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, work] of contenders.entries()) runs[index].push(await timed(work));
  }
  // The first round only warms up.
  return runs.map((all) => ({ ms: median(all.slice(1).map(({ ms }) => ms)), result: all.at(-1).result }));
}

/** The longest time that the event loop waited while `work` ran. */
export async function longestWait(work) {
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work();
  clearInterval(timer);
  tick();
  return longest;
}

export const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 });

/** Prints a Markdown table, a row at a time. */
export function table(title, ...headings) {
  const row = (...cells) =>
    console.log(`| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`);
  console.log(`\n${title}\n`);
  row(...headings);
  row(...headings.map(() => "---"));
  return row;
}

export const atLeast = (value, target) =>
  `${figure(value)} (${value >= target ? "meets" : "MISSES"} ≥ ${figure(target)})`;
export const atMost = (value, target) =>
  `${figure(value)} (${value <= target ? "meets" : "MISSES"} ≤ ${figure(target)})`;
