/** A real Pi or OMP, offline, in which the package is yet to be installed. */
import { delimiter } from "node:path";
import { expect } from "vitest";
import { expectFrames } from "../hosts/drive/checks.mjs";
import { history } from "../hosts/drive/history.mjs";
import { makeWorld } from "../hosts/drive/world.mjs";
import { BIN_DIR } from "../hosts/runtimes.mjs";
import { newConsumer } from "./consumer.mjs";

/** Returns the host's world, and the `cwd` and `env` to install with: those of a user who has no Rust. */
export async function newHost(host) {
  const world = await makeWorld({ host, messages: history(250_000) });
  const user = newConsumer().env;
  const env = { ...user, ...world.env, PATH: [BIN_DIR, user.PATH].join(delimiter) };
  return { world, place: { cwd: world.project, env } };
}

/** The host must find the installed package by itself, and compact with it. */
export async function expectCompaction(world) {
  const host = await world.start({ extension: false });
  await host.compact();
  expect(world.requests).toEqual([]);
  await host.prompt("Go on.");
  expectFrames(world.last);
}
