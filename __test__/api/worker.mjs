// Replays a checkpoint, or compacts again and again, and prints each outcome as a line of JSON.
import { writeSync } from "node:fs";
import { syntheticSession } from "../../dist/evaluation/synthetic/session.js";
import { compact, replay } from "../../index.js";

const { dir, checkpoint, passes, seed, chars = 40_000, uid } = JSON.parse(process.argv[2]);
const print = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const outcome = ({ checkpoint, blocks, drawn }) => ({
  checkpoint,
  drawn,
  blocks: blocks.map((b) => b.sha256 ?? b.text),
});

if (uid !== undefined) {
  // Loads the addon while its folder can still be read.
  await compact([], { force: true });
  process.setuid(uid);
}
try {
  if (!passes) print(outcome(await replay(checkpoint, { dir })));
  for (let pass = 0, previous = checkpoint; pass < passes; pass++) {
    const messages = syntheticSession({ chars, seed: seed + pass });
    const result = await compact(messages, { model: { id: "claude-fable-5" }, dir, previous });
    previous = result.checkpoint;
    print(outcome(result));
  }
} catch (error) {
  print({ code: error.code, message: error.message });
}
