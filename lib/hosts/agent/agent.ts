/** Everything in which Pi and OMP differ. */
import type { Json } from "../../session/entry.js";
import type { Layers } from "../../settings/layers.js";
import type { Report } from "../../settings/schema.js";
import type { AgentMessage, AgentModel, Content, Context, Reply } from "./api.js";

/** Rewrites a text the way the host does before it reaches a provider. */
export type Mask = (text: string) => string;

export interface Question {
  /** Given apart from the context, whose model changes when the user switches. */
  model: AgentModel;
  system?: string;
  content: Content[];
  signal?: AbortSignal;
}

export interface Agent {
  /** The user's agent directory. */
  dir: string;
  /** OMP's own `compaction.methodOrder`. Pi has no chain. */
  ownChain(): readonly string[] | undefined;
  layers(context: Context, report: Report): Layers;
  /** The context size, in tokens, at which the host compacts. */
  threshold(context: Context, window: number): number;
  blocksImages(context: Context): boolean;
  /** The most images that the host lets through. */
  imageCap(model: AgentModel): number;
  /** Whether the host's masking is switched on now. */
  masks(): boolean;
  /** Resolves to nothing where the host masks nothing, and rejects where its rules cannot be had. */
  mask(context: Context): Promise<Mask | undefined>;
  complete(context: Context, question: Question): Promise<Reply>;
  /** The message that takes the place of a compaction's summary. */
  archiveMessage(summary: AgentMessage, blocks: Content[]): AgentMessage;
  /** The result of the `context` hook, for a list in which some messages were replaced. */
  submit(given: AgentMessage[], changed: AgentMessage[]): { messages: AgentMessage[] } | undefined;
  /** Mends what the host's request lost because messages were replaced. */
  repairPayload?(payload: Json): void;
  /** Sends the last request again whenever the host has given up on it and `due` says so. */
  onGivingUp(due: () => boolean): void;
}

export const RETRY_MESSAGE = {
  customType: "snapcompact-retry",
  content: "The last request failed before you could answer. Continue.",
  display: false,
};

export function requestOf({ system, content }: Question) {
  return { systemPrompt: system, messages: [{ role: "user", content, timestamp: Date.now() }] };
}

/** Makes one model call outside the session, and rejects unless the reply is whole. */
export async function ask(agent: Agent, context: Context, question: Question) {
  const { content, stopReason, errorMessage, usage } = await agent.complete(context, question);
  question.signal?.throwIfAborted();
  if (stopReason === "length") throw new Error("the reply was cut off at the model's output limit");
  if (stopReason !== "stop") throw new Error(errorMessage ?? `the reply ended with "${stopReason}"`);
  return { text: content.map((block) => (block.type === "text" ? block.text : "")).join(""), usage };
}
