/** Endless tool traffic, a line at a time, to fill test pages with. */
import type { Random } from "../random.js";
import { source } from "./code.js";
import { cjkSentence, remark, request } from "./prose.js";
import { shellRun } from "./shell.js";
import { path } from "./words.js";

export interface Line {
  text: string;
  /** Tool output, which frames print in grey. */
  dim: boolean;
}

/** With `cjk`, about a third of the lines are Chinese, Japanese or Korean. */
export function* toolTraffic(random: Random, cjk = false): Generator<Line, never> {
  while (true) {
    if (random.chance(0.2)) yield { text: `user: ${request(random)}`, dim: false };
    yield { text: `assistant: ${cjk ? cjkSentence(random) : remark(random)}`, dim: false };
    const file = path(random);
    const run = random.chance(0.45) ? undefined : shellRun(random, 12);
    yield { text: run ? `bash: ${run.command}` : `read: ${file}`, dim: false };
    for (const text of run?.lines ?? source(random, file, 2)) {
      yield { text, dim: true };
      if (cjk && random.chance(0.4)) yield { text: `# ${cjkSentence(random)}`, dim: true };
    }
  }
}
