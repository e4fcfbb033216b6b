import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { history } from "../drive/history.mjs";
import { makeWorld } from "../drive/world.mjs";

test("in the terminal UI, notices outlast the redraws and Esc stops a calibration", async ({ skip }) => {
  skip(spawnSync("tmux", ["-V"]).status !== 0, "tmux is not installed");
  const settings = { snapcompact: { maxFrames: "lots" } };
  const world = await makeWorld({ messages: history(150_000), settings, reply: () => new Promise(() => {}) });
  const tmux = (...args) => world.run(["tmux", "-u", "-S", join(world.root, "tmux"), ...args], { LANG: "C.UTF-8" });
  const screen = async () => (await tmux("capture-pane", "-p")).stdout;
  const see = (pattern) => expect.poll(screen, { timeout: 60_000, interval: 200 }).toMatch(pattern);
  async function enter(command) {
    await tmux("send-keys", "-l", command);
    await see(command);
    await tmux("send-keys", "Enter");
  }
  await tmux("new-session", "-d", "-x", "200", "-y", "40", ...world.commandLine());
  const pid = Number((await tmux("display-message", "-p", "#{pane_pid}")).stdout);
  // A host that is only hung up on goes on writing into its folder while that is being removed.
  onTestFinished(() => process.kill(-pid, "SIGKILL"));

  await see('"lots" is ignored');
  await enter("/compact");
  await see(/compacted[\s\S]*`\/snapcompact calibrate` finds/i);
  await see(/snapcompact: \d+ frames?, \d+k tokens/);
  await enter("/snapcompact calibrate yes");
  await see("Esc cancels");
  await tmux("send-keys", "Escape");
  await see("was cancelled");
});
