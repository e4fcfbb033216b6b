import type { Budget, Frame, Model, ReaderOptions, ShapeName, Text } from "../types.js";

/** Tokens that a provider billed for one request. Pi's and OMP's `usage` works as it is. */
export interface Usage {
  /** Input tokens that neither came from the cache nor went into it. */
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Dollars for a million tokens. A cache price that is 0 or missing is taken to be the input price. */
export interface Prices {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Sends the blocks as one user message, with no history and no tools, and resolves to the model's reply. */
export type Ask = (
  blocks: (Text | Frame)[],
  options: { signal?: AbortSignal },
) => Promise<string | { text: string; usage?: Usage }>;

/** The request that is about to be sent. */
export interface Progress {
  /** From 1. */
  request: number;
  /** The most that the run will send. */
  requests: number;
  /** What the request is for, such as `reading sans9, page 2`. */
  step: string;
}

export interface EvaluationOptions extends Pick<ReaderOptions, "frameSize" | "route"> {
  /** A Pi or OMP model works as it is, prices included. */
  model: Model & { cost?: Prices; contextWindow?: number };
  /** Repeats a run's pages and values. Default: fresh ones. */
  seed?: number;
  /** An abort rejects the call at once with the signal's reason, and no further request is sent. */
  signal?: AbortSignal;
}

export interface AskOptions {
  ask: Ask;
  onProgress?: (progress: Progress) => void;
}

export interface CalibrateOptions extends EvaluationOptions, AskOptions {}

export interface BenchmarkSetup extends EvaluationOptions, Pick<ReaderOptions, "shape"> {
  /** The size of the synthetic session. Default 100,000, or less to fit the model's `contextWindow`. */
  chars?: number;
  /** Limits on the arm that uses frames. */
  budget?: Budget;
}

export interface BenchmarkOptions extends BenchmarkSetup, AskOptions {}

/** Requests, their tokens and their price. */
export interface Spending {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  /** Dollars, when the model has prices. */
  cost?: number;
}

/** How a model read one shape. */
export interface ShapeResult {
  shape: ShapeName;
  /** Values read exactly, on each page. */
  pages: number[];
  exact: number;
  asked: number;
  charsPerToken: number;
  passed: boolean;
}

export interface Calibration {
  /** The densest shape that passed. Missing when none was read well enough. */
  shape?: ShapeName;
  /** The frame width in pixels at which `shape` was read. */
  frameSize?: number;
  /** What the provider billed for a full frame of `shape`, when it reported usage. */
  frameTokens?: number;
  /** What `auto` gives this model without a calibration. */
  defaultShape: ShapeName;
  /** Values that a shape had to give exactly, over its two pages. */
  passMark: number;
  /** The default first, then the others in the order tried. Empty for a model that takes no images. */
  results: ShapeResult[];
  /** The provider and the model id. */
  route: string;
  seed: number;
  spent: Spending;
}

/** One way to carry a history. */
export interface Arm {
  name: "raw" | "transcript" | "summary" | "frames";
  /** Planted values that the model gave exactly. */
  exact: number;
  /** Planted values that the arm still holds. Cutting or summarising dropped the rest. */
  held: number;
  asked: number;
  /** What making the arm took. */
  oneTime: Spending & { milliseconds: number };
  tokensPerTurn: number;
  /** Dollars a turn once the prefix is cached, when the model has prices. */
  costPerTurn?: number;
  /** The first turn by which the arm has used no more tokens than `raw`. Missing for `raw`, and when it never does. */
  breakEvenTurn?: number;
  /** The same in money, with the cache write that a new prefix needs. */
  costBreakEvenTurn?: number;
}

export interface Report {
  /** `raw`, `transcript`, `summary` and `frames`, in that order. */
  arms: Arm[];
  /** The name of the shape used, or `custom`. */
  shape: string;
  /** Images in the `frames` arm. */
  frames: number;
  /** The size of the session. */
  chars: number;
  /** True when the provider reported no usage, so that token counts are estimates. */
  estimate: boolean;
  /** The provider and the model id. */
  route: string;
  seed: number;
  spent: Spending;
}

/** What a calibration file holds for one route. */
export interface SavedCalibration {
  shape: ShapeName;
  frameSize: number;
  frameTokens?: number;
  exact: number;
  asked: number;
  /** The day of the calibration, as YYYY-MM-DD. */
  date: string;
}
