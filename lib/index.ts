export * from "./api.js";
export * from "./errors.js";
export * from "./evaluation/index.js";
export type * from "./types.js";
