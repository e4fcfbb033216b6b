import { invalid } from "../bridge.js";
import type { Model } from "../types.js";

/** Names the way to a model. One model can read differently through two providers, since either may resize images. */
export function routeName(model: Model): string {
  if (typeof model?.id !== "string") throw invalid("model must be an object with an id.");
  return model.provider ? `${model.provider}/${model.id}` : model.id;
}
