/** A scratch home, a project and a mock provider, in which hosts can be started one after another. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { startProvider } from "../mock/provider.mjs";
import { BIN_DIR, PACKAGE_DIR } from "../runtimes.mjs";
import { history, sessionLines } from "./history.mjs";
import { modelsFor, OFFLINE_ENV, PROFILES } from "./profiles.mjs";
import { Rpc } from "./rpc.mjs";

export const MODEL = "mock/claude-fable-5";

/** The host of the running vitest project. */
export const HOST = process.env.HOST;

export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

export const filesIn = (dir) =>
  existsSync(dir)
    ? readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
    : [];

class World {
  #running = [];

  constructor(profile, provider, { window, modelFields, settings }) {
    this.profile = profile;
    this.provider = provider;
    this.root = mkdtempSync(join(tmpdir(), "snapcompact-host-"));
    this.agentDir = join(this.root, "agent");
    this.project = join(this.root, "project");
    this.sessionFile = join(this.root, "sessions", "session.jsonl");
    this.stores = join(this.agentDir, "snapcompact", "sessions");
    const [HOME, TMPDIR] = [join(this.root, "home"), join(this.root, "tmp")];
    for (const dir of [HOME, TMPDIR, this.project]) mkdirSync(dir);
    const PATH = [BIN_DIR, process.env.PATH].join(delimiter);
    this.env = { ...OFFLINE_ENV, HOME, TMPDIR, PATH, PI_CODING_AGENT_DIR: this.agentDir };
    write(join(this.agentDir, profile.modelsFile), modelsFor(provider.url, window, modelFields));
    this.configure(settings);
  }

  /** Replaces the global settings, on top of the offline ones. */
  configure(settings) {
    write(join(this.agentDir, this.profile.settingsFile), { ...this.profile.settings, ...settings });
  }

  configureProject(settings) {
    write(join(this.project, this.profile.projectDir, this.profile.settingsFile), settings);
  }

  seed(messages) {
    write(this.sessionFile, sessionLines(messages, this.project, MODEL));
  }

  /** Returns the folder of a copy of the package that lacks its native addon. */
  packageWithoutAddon() {
    const copy = join(this.root, "snapcompact");
    for (const name of ["package.json", "index.js", "extension.mjs", "dist"]) {
      cpSync(join(PACKAGE_DIR, name), join(copy, name), { recursive: true });
    }
    return copy;
  }

  /** `extension` is a folder or file, or false for none. `session` is a file, false for none, or null for a new one. */
  commandLine({ model = MODEL, extension = PACKAGE_DIR, session = this.sessionFile, args = [] } = {}) {
    const { command, flags, resumeFlag } = this.profile;
    const resume = session && existsSync(session) ? [resumeFlag, session] : [];
    const loaded = extension ? ["-e", extension] : [];
    return [
      ...command,
      ...flags,
      "--model",
      model,
      ...loaded,
      ...(session === false ? ["--no-session"] : resume),
      ...args,
    ];
  }

  async start({ env, ...options } = {}) {
    const line = [...this.commandLine(options), "--mode", "rpc"];
    const host = new Rpc(line, { cwd: this.project, env: { ...this.env, ...env } });
    this.#running.push(host);
    this.sessionFile = (await host.send("get_state")).sessionFile ?? this.sessionFile;
    return host;
  }

  /** Runs any command line in the project, and resolves to its `stdout` and `stderr`. */
  run([command, ...args], env) {
    const running = promisify(execFile)(command, args, { cwd: this.project, env: { ...this.env, ...env } });
    running.child.stdin.end();
    return running;
  }

  /** Runs one prompt in print mode. */
  print(prompt, { env, ...options } = {}) {
    return this.run([...this.commandLine(options), "-p", prompt], env);
  }

  get requests() {
    return this.provider.requests;
  }

  get last() {
    return this.requests.at(-1);
  }

  entries(file = this.sessionFile) {
    return readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  compactions(file) {
    return this.entries(file).filter(({ type }) => type === "compaction");
  }

  /** Has the model call the recall tool, and resolves to what it got back. */
  async recall(host, args) {
    const { reply } = this.provider;
    const replies = [{ tool: "snapcompact_recall", args }];
    this.provider.reply = () => replies.shift() ?? "OK";
    await host.prompt("Look it up.");
    this.provider.reply = reply;
    return this.last.messages.flatMap(({ content }) => content).findLast(({ result }) => result).text;
  }

  async close() {
    await Promise.all(this.#running.map((host) => host.stop()));
    this.provider.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/**
 * Makes a world that ends with the running test. `messages` seed its session file, `settings` are the host's global
 * ones, `window` is both declared and enforced, and the rest goes to `startProvider`.
 */
export async function makeWorld({ host = HOST, window = 200_000, modelFields, settings, messages, ...mock } = {}) {
  const world = new World(PROFILES[host], await startProvider({ window, ...mock }), { window, modelFields, settings });
  onTestFinished(() => world.close());
  if (messages) world.seed(messages);
  return world;
}

/** A world whose host has compacted its session once. */
export async function compacted({ start, ...options } = {}) {
  const world = await makeWorld({ messages: history(250_000), ...options });
  const host = await world.start(start);
  await host.compact();
  return { world, host };
}

export const hashes = (request) => request.images.map(({ sha256 }) => sha256);
