/** Merges the global settings, a project's and the environment's, for one model. */
import { resolveShape } from "../api.js";
import type { Model, ReaderOptions } from "../types.js";
import { checkSettings, DEFAULTS, type Report, type RouteSettings, type Settings } from "./schema.js";

/** The `snapcompact` value of one settings file. */
export interface Layer {
  /** Names the file in messages. */
  source: string;
  value: unknown;
}

export interface Layers {
  global: Layer;
  project?: Layer;
}

export interface Resolved extends Omit<Settings, "routes" | "shape"> {
  /** The model, with the shape and route that the user gave it. */
  reader: ReaderOptions;
}

type Flat = Omit<Settings, "routes"> & RouteSettings;

const ENVIRONMENT = {
  enabled: "PI_SNAPCOMPACT_ENABLED",
  shape: "PI_SNAPCOMPACT_SHAPE",
  maxFrames: "PI_SNAPCOMPACT_MAX_FRAMES",
};

function fromEnvironment(key: string, text: string): unknown {
  if (key === "maxFrames") return /^\d+$/.test(text) ? Number(text) : text;
  if (key === "enabled" && /^(1|true|on|yes)$/i.test(text)) return true;
  if (key === "enabled" && /^(0|false|off|no)$/i.test(text)) return false;
  return text;
}

function environmentLayers(env: NodeJS.ProcessEnv): Layer[] {
  return Object.entries(ENVIRONMENT).flatMap(([key, source]) => {
    const text = env[source]?.trim();
    return text ? [{ source, value: { [key]: fromEnvironment(key, text) } }] : [];
  });
}

/** A model's own route wins over its provider's, and that over the plain keys. */
function flatten({ source, value }: Layer, model: Model, report: Report): Partial<Flat> {
  const { routes = {}, ...plain } = checkSettings(value, (problem) => report(`${source}: ${problem}`));
  return { ...plain, ...routes[model.provider ?? ""], ...routes[`${model.provider}/${model.id}`] };
}

function resolve({ shape, maxImages, maxEdge, frameTokens, ...rest }: Flat, model: Model): Resolved {
  return { ...rest, reader: { model, shape, route: { maxImages, maxEdge, frameTokens } } };
}

/** Drops each of a project's values that would let an archive grow past what the user allows. */
function onlyLower(project: Partial<Flat>, base: Flat, model: Model, report: Report): Partial<Flat> {
  const route = () => resolveShape(model, resolve(base, model).reader);
  const ceilings = {
    maxFrames: () => base.maxFrames ?? route().defaultFrames,
    maxFrameBytes: () => base.maxFrameBytes,
    maxImages: () => route().maxImages,
    maxEdge: () => base.maxEdge ?? Math.max(route().width, route().height),
  };
  const kept = { ...project };
  const refuse = (key: keyof Flat, limit: number): void => {
    report(`${key} = ${project[key]} is ignored: a project can only lower budgets, and yours is ${limit}`);
    delete kept[key];
  };
  for (const [key, ceiling] of Object.entries(ceilings) as [keyof typeof ceilings, () => number][]) {
    if (project[key] !== undefined && project[key] > ceiling()) refuse(key, ceiling());
  }
  // A lower price would admit more frames.
  if (project.frameTokens !== undefined && project.frameTokens < route().frameTokens) {
    refuse("frameTokens", route().frameTokens);
  }
  return kept;
}

/** The environment wins over the project, and the project over the global file. Bad values go to `report`. */
export function resolveSettings(layers: Layers, env: NodeJS.ProcessEnv, model: Model, report: Report): Resolved {
  const { routes: _, ...defaults } = DEFAULTS;
  const { global, project } = layers;
  let flat: Flat = { ...defaults, ...flatten(global, model, report) };
  if (project) {
    const named: Report = (problem) => report(`${project.source}: ${problem}`);
    flat = { ...flat, ...onlyLower(flatten(project, model, report), flat, model, named) };
  }
  for (const layer of environmentLayers(env)) flat = { ...flat, ...flatten(layer, model, report) };
  return resolve(flat, model);
}
