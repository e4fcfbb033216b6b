/** The keys under `snapcompact` in a host's settings, and what each may hold. */
import { resolveShape } from "../api.js";
import { METHODS, type Method } from "../chain/methods.js";
import { SnapcompactError } from "../errors.js";
import type { ReaderOptions, Route } from "../types.js";

export type ShapeSetting = NonNullable<ReaderOptions["shape"]>;

export interface RouteSettings extends Pick<Route, "maxImages" | "maxEdge" | "frameTokens"> {
  shape?: ShapeSetting;
}

const SYSTEM_PROMPT_MODES = ["none", "agents-md", "all"] as const;

export interface Settings {
  enabled: boolean;
  shape: ShapeSetting;
  /** Without it, the reader's own default. */
  maxFrames?: number;
  /** Bytes of base64 in all frames of a request. */
  maxFrameBytes: number;
  includeThinking: boolean;
  dimToolResults: boolean;
  methodOrder: readonly Method[];
  systemPrompt: (typeof SYSTEM_PROMPT_MODES)[number];
  toolResults: boolean;
  /** By `provider` or `provider/model`. */
  routes: Record<string, RouteSettings>;
}

export const DEFAULTS: Settings = {
  enabled: true,
  shape: "auto",
  maxFrameBytes: 3_000_000,
  includeThinking: false,
  dimToolResults: true,
  methodOrder: ["snapcompact", "soft"],
  systemPrompt: "none",
  toolResults: false,
  routes: {},
};

/** Says what is wrong with a value, or nothing. */
type Check = (value: unknown) => string | undefined;

const expect = (holds: (value: unknown) => boolean, wanted: string): Check => {
  return (value) => (holds(value) ? undefined : `it must be ${wanted}`);
};

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const flag = expect((value) => typeof value === "boolean", "true or false");
const object = expect(isObject, "an object");
const count = expect((value) => Number.isSafeInteger(value) && (value as number) >= 0, "a whole number from 0");

/** Leaves the judgement to the core, which knows the shapes and the ranges. */
function byCore(toOptions: (value: unknown) => object): Check {
  return (value) => {
    try {
      resolveShape(undefined, toOptions(value));
      return undefined;
    } catch (error) {
      return error instanceof SnapcompactError && error.code === "ADDON_MISSING" ? undefined : (error as Error).message;
    }
  };
}

const shape = byCore((value) => ({ shape: value }));
const routeCheck = (key: keyof Route): Check => {
  const range = byCore((value) => ({ route: { [key]: value } }));
  return (value) => count(value) ?? range(value);
};

const CHECKS: Record<keyof Settings, Check> = {
  enabled: flag,
  shape,
  maxFrames: count,
  maxFrameBytes: count,
  includeThinking: flag,
  dimToolResults: flag,
  methodOrder: expect(
    (value) => Array.isArray(value) && value.length > 0 && value.every((method) => METHODS.includes(method)),
    `a list of one or more of ${METHODS.join(", ")}`,
  ),
  systemPrompt: expect((value) => SYSTEM_PROMPT_MODES.some((mode) => mode === value), SYSTEM_PROMPT_MODES.join(" or ")),
  toolResults: flag,
  routes: object,
};

const ROUTE_CHECKS: Record<keyof RouteSettings, Check> = {
  shape,
  maxImages: routeCheck("maxImages"),
  maxEdge: routeCheck("maxEdge"),
  frameTokens: routeCheck("frameTokens"),
};

/** The most of a bad value that a message repeats. */
const QUOTED_CHARS = 80;

function pick<T>(given: unknown, checks: Record<keyof T, Check>, path: string, report: Report): Partial<T> {
  const accepts = (name: string, value: unknown, fault: string | undefined): boolean => {
    if (fault) report(`${name} = ${JSON.stringify(value).slice(0, QUOTED_CHARS)} is ignored: ${fault}`);
    return !fault;
  };
  if (given === undefined || given === null || !accepts(path, given, object(given))) return {};
  const entries = Object.entries(given).filter(([key, value]) => {
    if (value === undefined) return false;
    const known = Object.hasOwn(checks, key);
    const fault = known ? checks[key as keyof T](value) : `the keys are ${Object.keys(checks).join(", ")}`;
    return accepts(`${path}.${key}`, value, fault);
  });
  return Object.fromEntries(entries) as Partial<T>;
}

export type Report = (problem: string) => void;

/** Keeps the good keys of one `snapcompact` object, and reports each bad one by name. */
export function checkSettings(given: unknown, report: Report): Partial<Settings> {
  const settings = pick<Settings>(given, CHECKS, "snapcompact", report);
  if (settings.methodOrder) settings.methodOrder = [...new Set(settings.methodOrder)];
  if (settings.routes) {
    const routes = Object.entries(settings.routes).map(([name, route]) => [
      name,
      pick<RouteSettings>(route, ROUTE_CHECKS, `snapcompact.routes.${name}`, report),
    ]);
    settings.routes = Object.fromEntries(routes);
  }
  return settings;
}
