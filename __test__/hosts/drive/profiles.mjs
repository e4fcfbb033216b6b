/** How to start each host so that it talks to the mock and to nothing else. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BUN, HOSTS_DIR, NODE } from "../runtimes.mjs";

export const OFFLINE_ENV = {
  PI_OFFLINE: "1",
  PI_SKIP_VERSION_CHECK: "1",
  PI_TELEMETRY: "0",
  PI_NO_TITLE: "1",
  OTEL_SDK_DISABLED: "true",
  DO_NOT_TRACK: "1",
  AWS_EC2_METADATA_DISABLED: "true",
};

const pi = (name, runtime, extra) => {
  const root = join(HOSTS_DIR, "pi", "node_modules", name);
  return {
    root,
    command: [runtime, join(root, "dist", "bundle", "cli.js")],
    flags: ["--offline", "--no-skills"],
    resumeFlag: "--session",
    projectDir: ".pi",
    settingsFile: "settings.json",
    modelsFile: "models.json",
    settings: { cacheWarming: "off", enableInstallTelemetry: false, enableAnalytics: false, ...extra },
  };
};

const BUILT_INS_OFF = { extensions: ["-builtin:llama.cpp", "-builtin:mcp"] };
const OMP_ROOT = join(HOSTS_DIR, "omp", "node_modules", "@oh-my-pi", "pi-coding-agent");

/** OMP's files are YAML, of which JSON is a subset. */
export const PROFILES = {
  pi: pi("@earendil-works/pi-coding-agent", NODE, BUILT_INS_OFF),
  "pi-bun": pi("@earendil-works/pi-coding-agent", BUN, BUILT_INS_OFF),
  "pi-0.84": pi("pi-0.84", NODE),
  omp: {
    root: OMP_ROOT,
    command: [BUN, "--no-install", join(OMP_ROOT, "dist", "cli.js")],
    flags: ["--no-lsp", "--no-title", "--no-rules", "--no-skills"],
    resumeFlag: "--resume",
    projectDir: ".omp",
    settingsFile: "config.yml",
    modelsFile: "models.yml",
    settings: {
      // OMP has no offline switch: it probes or refreshes each provider that is not disabled.
      disabledProviders: JSON.parse(readFileSync(new URL("omp-providers.json", import.meta.url), "utf8")),
      startup: { checkUpdate: false, setupWizard: false },
      marketplace: { autoUpdate: "off" },
      dev: { autoqa: false },
      lsp: { enabled: false },
      mcp: { enableProjectConfig: false },
      // Otherwise it reaches for the system's D-Bus socket.
      power: { sleepPrevention: "off" },
      completion: { notify: "off" },
      ask: { notify: "off" },
    },
  },
};

/** One provider for each wire format. `mock/small` has half the window, and `mock/plain` takes no images. */
export function modelsFor(url, window, extra) {
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const model = (id, fields) => ({
    id,
    input: ["text", "image"],
    contextWindow: window,
    maxTokens: 4096,
    cost,
    ...extra,
    ...fields,
  });
  const provider = (api, baseUrl, models) => ({ api, baseUrl, apiKey: "mock-key", models });
  return {
    providers: {
      mock: provider("anthropic-messages", url, [
        model("claude-fable-5"),
        model("claude-opus-4-8"),
        model("small", { contextWindow: window / 2 }),
        model("plain", { input: ["text"] }),
      ]),
      chat: provider("openai-completions", `${url}/v1`, [
        model("gpt-5.5"),
        model("gpt-4o-mini"),
        model("claude-fable-5"),
      ]),
      responses: provider("openai-responses", `${url}/v1`, [model("gpt-5.5"), model("claude-fable-5")]),
    },
  };
}
