/** Evidence on the caller's own model. The page and session generators load on first use. */
import type {
  BenchmarkOptions,
  BenchmarkSetup,
  CalibrateOptions,
  Calibration,
  EvaluationOptions,
  Report,
  Spending,
} from "./types.js";

export { describeBenchmark, describeCalibration, describePreview } from "./describe.js";
export { applyCalibration, loadCalibration, removeCalibration, saveCalibration, suggestCalibration } from "./saved.js";
export type * from "./types.js";

const calibration = (): typeof import("./calibrate.js") => require("./calibrate.js");
const comparison = (): typeof import("./benchmark.js") => require("./benchmark.js");

/** Finds the densest shape that a model reads as exactly as its default, in at most 8 requests. */
export async function calibrate(options: CalibrateOptions): Promise<Calibration> {
  return calibration().calibrate(options);
}

/** The most that `calibrate` is likely to spend, apart from the model's thinking. It sends nothing. */
export async function previewCalibration(options: EvaluationOptions): Promise<Spending> {
  return calibration().preview(options);
}

/** Compares raw text, a transcript, a summary and frames on a synthetic session, in 5 requests. */
export async function benchmark(options: BenchmarkOptions): Promise<Report> {
  return comparison().benchmark(options);
}

/** What `benchmark` is likely to spend, apart from the model's thinking. It sends nothing. */
export async function previewBenchmark(options: BenchmarkSetup): Promise<Spending> {
  return comparison().preview(options);
}
