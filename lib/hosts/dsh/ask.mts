/** One model call of our own, through DSH's adapters. */
import type { Context } from "@deepseek-ai/cordis";
import { BlockAssembler, type ContentBlock, createUserMessage, type GenerateOptions } from "@deepseek-ai/dsh-llm";
import { PLUGIN } from "./log.mjs";

/** Sends one user message with no history and no tools. Anything but a complete reply is an error. */
export async function ask(ctx: Context, content: ContentBlock[], options: Omit<GenerateOptions, "messages">) {
  const messages = [createUserMessage({ content, source: { kind: "plugin", plugin: PLUGIN } })];
  const reply = new BlockAssembler();
  for await (const chunk of ctx.llm.stream({ ...options, messages })) reply.push(chunk);
  const { finish, usage } = reply;
  if (finish.kind === "error" || finish.kind === "aborted") throw new Error(finish.failure.message);
  if (finish.kind === "max-tokens") throw new Error("the reply was cut off at the output limit");
  return { blocks: reply.blocks(), usage };
}
