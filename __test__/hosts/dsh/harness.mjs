/** Installs the packed plugin into the real DSH, and runs it in a scratch home against the loopback provider. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { startProvider } from "../mock/provider.mjs";
import { BIN_DIR, NODE, PACKAGE_DIR } from "../runtimes.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const DSH = join(HERE, "node_modules/@deepseek-ai/dsh/lib/bin.js");
const PATH = [BIN_DIR, join(HERE, "node_modules/.bin"), process.env.PATH].join(delimiter);

export const WINDOW = 60_000;
export const VISION = "deepseek-v4.1-flash";
export const TEXT_ONLY = "deepseek-v4-flash";
export const OTHER_VISION = "claude-sonnet-4-5";

/** Every row that would reach past the mock. */
const ONLINE_ROWS = ["session-telemetry-otel", "session-title-llm", "web-search-deepseek", "tool-web", "llm-pi-ai"];
const OFFLINE_ENV = { DSH_TELEMETRY_DISABLED: "1", DSH_TELEMETRY_MODE: "DISABLED" };

const scratch = () => mkdtempSync(join(tmpdir(), "snapcompact-dsh-"));

/** Runs the documented install command once for a test file. Gives the function that makes each test's own home. */
export function install(profile) {
  const template = scratch();
  beforeAll(() => {
    const pack = ["pack", "--ignore-scripts", "--json", "--pack-destination", template];
    const [{ filename }] = JSON.parse(execFileSync("npm", pack, { cwd: PACKAGE_DIR, stdio: "pipe" }));
    const env = { ...process.env, ...OFFLINE_ENV, PATH, DSH_HOME: template, npm_config_update_notifier: "false" };
    execFileSync(NODE, [DSH, "plugin", "--profile", profile, "add", `./${filename}`], {
      cwd: template,
      env,
      stdio: "pipe",
    });
  });
  afterAll(() => rmSync(template, { recursive: true }));
  return (options) => prepare(template, profile, options);
}

async function prepare(template, profile, { model = VISION, window = WINDOW, settings, patch = [] } = {}) {
  const root = scratch();
  const [home, cwd] = ["home", "project"].map((name) => join(root, name));
  const provider = await startProvider({ window });
  const running = new Set();
  onTestFinished(async () => {
    await Promise.all([...running].map((stop) => stop()));
    provider.close();
    rmSync(root, { recursive: true });
  });

  mkdirSync(cwd);
  cpSync(join(template, "profiles", profile), join(home, "profiles", profile), { recursive: true });
  if (settings) {
    const text = typeof settings === "string" ? settings : JSON.stringify({ snapcompact: settings });
    writeFileSync(join(home, "settings.yaml"), text);
  }
  const models = [VISION, OTHER_VISION].map((id) => ({ id, inputModalities: ["text", "image"] }));
  const rows = [
    ...ONLINE_ROWS.map((id) => ({ id, disabled: true })),
    { id: "agent-default-model", config: { provider: "deepseek-official", model } },
    { id: "llm-deepseek", config: { defaultContextWindow: window, models } },
    ...patch,
  ];

  function launch(extraRows, args) {
    const file = join(root, "patch.yml");
    writeFileSync(file, JSON.stringify([...rows, ...extraRows]));
    const env = { ...OFFLINE_ENV, PATH, HOME: root, DSH_HOME: home, DEEPSEEK_BASE_URL: provider.url };
    const child = spawn(NODE, [DSH, "--profile", profile, "--patch", file, ...args], {
      cwd,
      env: { ...env, DEEPSEEK_API_KEY: "none" },
      stdio: ["ignore", "pipe", "pipe", ...(extraRows.length > 0 ? ["ipc"] : [])],
      serialization: "advanced",
    });
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output)) child[name].on("data", (data) => (output[name] += data));
    const exit = once(child, "close").then(([code]) => ({ code, ...output }));
    const stop = () => {
      child.kill();
      return exit;
    };
    running.add(stop);
    return { child, exit, stop };
  }

  /** Boots DSH with `driver.mjs`, and gives `call(action, ...args)` and `stop()`. */
  async function open() {
    const headless = ["headless-startup", "headless-runner"].map((id) => ({ id, disabled: true }));
    const driver = { insert: [{ id: "driver", name: join(HERE, "driver.mjs") }] };
    const { child, exit, stop } =
      profile === "web" ? launch([driver], ["--no-open", "--port", "0"]) : launch([...headless, driver], []);
    const reply = (id) =>
      new Promise((resolve, reject) => {
        const listen = (message) => {
          if (message.id !== id) return;
          child.off("message", listen);
          if (message.error) reject(new Error(message.error));
          else resolve(message.value);
        };
        child.on("message", listen);
        exit.then(({ stderr }) => reject(new Error(`DSH exited: ${stderr}`)));
      });
    await reply("ready");
    let calls = 0;
    function call(action, ...args) {
      child.send({ id: ++calls, action, args });
      return reply(calls);
    }
    return { call, stop };
  }

  return { home, cwd, provider, open, run: (task) => launch([], [task]).exit };
}
