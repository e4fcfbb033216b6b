/** Turns tokens into dollars. */
import type { EvaluationOptions, Prices, Spending } from "./types.js";

export type Rates = Required<Prices>;

/** Dollars a token, or nothing when the model has no prices. Hosts write 0 for a price that they do not know. */
export function ratesOf({ cost }: EvaluationOptions["model"]): Rates | undefined {
  if (!(cost && cost.input > 0 && cost.output >= 0)) return undefined;
  return {
    input: cost.input / 1e6,
    output: cost.output / 1e6,
    cacheRead: (cost.cacheRead || cost.input) / 1e6,
    cacheWrite: (cost.cacheWrite || cost.input) / 1e6,
  };
}

/** Prices requests that share no cached prefix. */
export function spending(requests: number, inputTokens: number, outputTokens: number, rates?: Rates): Spending {
  const cost = rates && { cost: inputTokens * rates.input + outputTokens * rates.output };
  return { requests, inputTokens, outputTokens, ...cost };
}
