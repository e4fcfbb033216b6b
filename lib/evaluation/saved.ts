/** Calibrations kept by route in one small JSON file, whose path the host gives. */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { resolveShape, shapes } from "../api.js";
import { invalid } from "../bridge.js";
import { SnapcompactError } from "../errors.js";
import type { Model, ReaderOptions } from "../types.js";
import { routeName } from "./route.js";
import type { Calibration, SavedCalibration } from "./types.js";

const VERSION = 1;

/** `null` marks a route that has no calibration, and whose user already knows of the command. */
type Routes = Map<string, SavedCalibration | null>;

function failed(file: string, problem: string, cause?: unknown): SnapcompactError {
  return new SnapcompactError("STORE_FAILED", `The calibration file ${file} ${problem}`, { cause });
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function readRoutes(file: string): Routes {
  if (typeof file !== "string") throw invalid("file must be a path.");
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(file)).trim() || `{"version":${VERSION},"routes":{}}`);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return new Map();
    throw failed(file, `cannot be read: ${(cause as Error).message}. Repair or delete it.`, cause);
  }
  if (!isObject(content) || content.version !== VERSION || !isObject(content.routes)) {
    throw failed(file, `is not a version ${VERSION} calibration file. Repair or delete it.`);
  }
  return new Map(Object.entries(content.routes)) as Routes;
}

function writeRoutes(file: string, routes: Routes): void {
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(temporary, `${JSON.stringify({ version: VERSION, routes: Object.fromEntries(routes) }, null, 2)}\n`);
    renameSync(temporary, file);
  } catch (cause) {
    throw failed(file, `cannot be written: ${(cause as Error).message}`, cause);
  }
}

function isUsable({ shape, frameSize, frameTokens = 1 }: SavedCalibration): boolean {
  return Object.hasOwn(shapes(), shape) && [frameSize, frameTokens].every((size) => Number.isInteger(size) && size > 0);
}

/** The calibration saved for a model's route, if there is one. */
export function loadCalibration(file: string, model: Model): SavedCalibration | undefined {
  const route = routeName(model);
  const saved = readRoutes(file).get(route) ?? undefined;
  if (saved === undefined || isUsable(saved)) return saved;
  throw failed(file, `has a damaged entry for ${route}. Calibrate again, or remove the entry.`);
}

/** Saves a result for its route. A result without a shape removes what the route had earned before. */
export function saveCalibration(file: string, calibration: Calibration): SavedCalibration | undefined {
  if (typeof calibration?.route !== "string") throw invalid("calibration must be the result of calibrate.");
  const { route, shape, frameSize, frameTokens, results } = calibration;
  const result = results.find((candidate) => candidate.shape === shape);
  const date = new Date().toISOString().slice(0, 10);
  const saved =
    result && frameSize
      ? { shape: result.shape, frameSize, frameTokens, exact: result.exact, asked: result.asked, date }
      : undefined;
  writeRoutes(file, readRoutes(file).set(route, saved ?? null));
  return saved;
}

/** Returns a route to its default shape and price. True when it had a calibration. */
export function removeCalibration(file: string, model: Model): boolean {
  const route = routeName(model);
  const routes = readRoutes(file);
  if (!routes.get(route)) return false;
  writeRoutes(file, routes.set(route, null));
  return true;
}

/** True once for each route that takes images and was never calibrated, so that a host mentions the command once. */
export function suggestCalibration(file: string, model: Model): boolean {
  const route = routeName(model);
  const routes = readRoutes(file);
  if (routes.has(route) || !resolveShape(model).vision) return false;
  writeRoutes(file, routes.set(route, null));
  return true;
}

/**
 * Gives `auto` the calibrated shape, at the frame size that was read and the price that was billed.
 * A shape or price that the user chose wins. So does a larger frame size, of which the calibration says nothing.
 */
export function applyCalibration<O extends ReaderOptions>(options: O, saved: SavedCalibration | undefined): O {
  if (!saved || (options.shape ?? "auto") !== "auto") return options;
  const { shape } = saved;
  const frameSize = options.frameSize ?? saved.frameSize;
  const { width } = resolveShape(options.model, { shape, frameSize, route: options.route });
  if (width > saved.frameSize) return options;
  const frameTokens = options.route?.frameTokens ?? (width === saved.frameSize ? saved.frameTokens : undefined);
  return { ...options, shape, frameSize, ...(frameTokens && { route: { ...options.route, frameTokens } }) };
}
