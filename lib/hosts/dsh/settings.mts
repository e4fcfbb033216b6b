/** The plugin's settings, in DSH's own schema. A plugin row gives the base, and the user's settings file lies over it. */
import type { Context } from "@deepseek-ai/cordis";
import type { BasicCompactionConfig } from "@deepseek-ai/dsh-compaction-basic";
import { settingsNamespace } from "@deepseek-ai/dsh-settings";
import z from "@deepseek-ai/schemastery";
import { METHODS, type Method } from "../../chain/methods.js";
import { checkSettings, type RouteSettings } from "../../settings/schema.js";
import type { ShapeName } from "../../types.js";
import { PLUGIN } from "./log.mjs";

/** When DSH compacts, and how much it leaves as it is. */
export interface Policy extends Pick<BasicCompactionConfig, "retainRatio" | "retainTokens"> {
  thresholdRatio: number;
}

export interface Settings extends Policy {
  methodOrder: Method[];
  shape: "auto" | ShapeName;
  frameSize?: number;
  maxFrames?: number;
  maxArchiveTokens: number;
  renderTimeoutMs: number;
  routes: Record<string, RouteSettings>;
  minHeadroomRatio: number;
  minSourceTokens: number;
}

const NAMESPACE = settingsNamespace(PLUGIN);

/** DSH's own defaults. */
const THRESHOLD_RATIO = 0.8;
const RETAIN_RATIO = 0.16;

/** The longest delay that a timer takes. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const count = (min: number) => z.number().step(1).min(min);
const ratio = () => z.number().min(0).max(1);

const ROUTE_FIELDS = {
  shape: z.string().description("The type that frames are printed in."),
  frameTokens: count(1).description("The price of one full frame in tokens."),
  maxImages: count(0).description("Images that one request may hold."),
  maxEdge: count(1).description("The longest edge in pixels that reaches the model unscaled."),
};

export const FIELDS = {
  methodOrder: z
    .array(z.union(METHODS))
    .default([...METHODS])
    .description("The first method that fits and shrinks wins."),
  thresholdRatio: ratio().default(THRESHOLD_RATIO).description("The share of the window at which compaction starts."),
  retainRatio: ratio().description(`The share of the window left as it is. Default ${RETAIN_RATIO}.`),
  retainTokens: count(0).description("The same in tokens, in place of retainRatio."),
  shape: z.string().default("auto").description("The type that frames are printed in."),
  frameSize: count(256)
    .max(4096)
    .description("Frame width in pixels. Default: the largest that the model takes unscaled."),
  maxFrames: count(0).description("Frames in an archive. Default: as many as DSH and the route allow."),
  maxArchiveTokens: count(0).default(0).description("The most that an archive may cost in each request. 0: no limit."),
  renderTimeoutMs: count(0)
    .max(MAX_TIMEOUT_MS)
    .default(30_000)
    .description("Time for drawing, after which the next method runs. 0: no limit."),
  routes: z.dict(z.object(ROUTE_FIELDS)).description("Prices and limits, by provider or by provider/model."),
  minHeadroomRatio: ratio()
    .default(0.1)
    .description("The least share of the window between the retained tail and the threshold. 0: no check."),
  minSourceTokens: count(0)
    .default(1024)
    .description("A source under this, or under 1% of the window, is not compacted. 0: no check."),
};

export const Settings = z.object(FIELDS) as z<Settings>;

/** Keeps whichever form of the retained tail is set. */
export function policyOf({ thresholdRatio, retainRatio = RETAIN_RATIO, retainTokens }: Policy): Policy {
  return retainTokens === undefined ? { thresholdRatio, retainRatio } : { thresholdRatio, retainTokens };
}

/** Refuses a policy that frees so little that it would compact at nearly every step. */
export function checkHeadroom(policy: Policy, minimum: number, window?: number): void {
  const { thresholdRatio, retainRatio, retainTokens } = policyOf(policy);
  const retained = retainRatio ?? (window && (retainTokens as number) / window);
  if (minimum === 0 || retained === undefined) return;
  // Rounded, or 0.3 - 0.2 would fall short of 0.1.
  const round = (value: number) => Math.round(value * 1e9) / 1e9;
  if (round(thresholdRatio - retained) >= minimum) return;
  const most = round(thresholdRatio - minimum);
  const [tail, lowered] =
    window && retainTokens !== undefined
      ? [`retainTokens ${retainTokens} in a window of ${window}`, `retainTokens to ${Math.floor(round(most * window))}`]
      : [`retainRatio ${retainRatio}`, `retainRatio to ${most}`];
  const least = Math.ceil(round((retained + minimum) * 100)) / 100;
  const fixes = [
    ...(most >= 0 ? [`lower ${lowered}`] : []),
    ...(least <= 1 ? [`raise thresholdRatio to ${least}`] : []),
  ];
  throw new Error(
    `snapcompact: thresholdRatio ${thresholdRatio} minus ${tail} leaves under ${round(minimum * 100)}% of the ` +
      `window to compact. To fix it, ${[...fixes, "set minHeadroomRatio to 0"].join(", or ")}.`,
  );
}

/** The rules that a schema cannot state. */
function validate(settings: Settings): void {
  const { methodOrder, thresholdRatio, retainRatio, retainTokens, shape, routes } = settings;
  const unknown = Object.keys(settings).find((key) => !Object.hasOwn(FIELDS, key));
  if (unknown) throw new Error(`snapcompact: unknown setting ${unknown}. Known: ${Object.keys(FIELDS).join(", ")}.`);
  checkSettings({ methodOrder, shape, routes }, (problem) => {
    throw new Error(problem.replace(" is ignored:", " is refused:"));
  });
  if (retainRatio !== undefined && retainTokens !== undefined) {
    throw new Error(`snapcompact: set retainRatio (${retainRatio}) or retainTokens (${retainTokens}), not both.`);
  }
  checkHeadroom(settings, settings.minHeadroomRatio);
  const retained = policyOf(settings).retainRatio ?? 0;
  if (retained >= thresholdRatio) {
    throw new Error(`snapcompact: thresholdRatio (${thresholdRatio}) must be above retainRatio (${retained}).`);
  }
}

/** Registers the settings section unless another row owns it, and gives a reader of its current value. */
export function followSettings(ctx: Context, base: Settings): () => Settings {
  if (ctx.settings.get(NAMESPACE) === undefined) ctx.settings.register(NAMESPACE, Settings, { base, validate });
  return () => (ctx.settings.get(NAMESPACE) as Settings | undefined) ?? base;
}
