/** Translates DSH's messages to the form that the core reads, which is Pi's, and the core's blocks back. */
import type { AttachmentStore, ImageAttachmentRef, ImageMediaType } from "@deepseek-ai/dsh-attachment";
import { isCompactCheckpointSource } from "@deepseek-ai/dsh-compaction";
import type { ContentBlock, Message as DshMessage } from "@deepseek-ai/dsh-llm";
import type { Message, Replay } from "../../types.js";
import { PLUGIN } from "./log.mjs";

/** Sources that speak with the user's authority. To a subagent, its coordinator is the user. */
const USER_SOURCES: readonly string[] = ["user", "coordinator"];

export function plainText(blocks: readonly ContentBlock[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** A model can write arguments that are not a JSON object. They are kept as it wrote them. */
function parseArguments(raw: string): object {
  try {
    const value: unknown = JSON.parse(raw);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : { raw };
  } catch {
    return { raw };
  }
}

/** Converts messages in order, with the bytes of their images. */
export async function toCore(
  messages: readonly DshMessage[],
  attachments: AttachmentStore,
  signal?: AbortSignal,
): Promise<Message[]> {
  const toolNames = new Map<string, string>();

  async function image(ref: ImageAttachmentRef): Promise<object> {
    try {
      const { data } = await attachments.readImage(ref, signal);
      return { type: "image", data: Buffer.from(data).toString("base64"), mimeType: ref.mediaType };
    } catch {
      signal?.throwIfAborted();
      return { type: "text", text: `[a ${ref.width}x${ref.height} image that DSH could no longer read]` };
    }
  }

  async function convert(blocks: readonly ContentBlock[]): Promise<object[]> {
    const content: object[] = [];
    for (const block of blocks) {
      if (block.type === "image") content.push(await image(block.attachment));
      else if (block.type === "reasoning") content.push({ type: "thinking", thinking: block.text });
      else if (block.type === "tool-call") {
        toolNames.set(block.id, block.name);
        content.push({ type: "toolCall", id: block.id, name: block.name, arguments: parseArguments(block.arguments) });
      } else if (block.type !== PLUGIN) content.push(block);
    }
    return content;
  }

  async function translate({ role, source, content }: DshMessage): Promise<Message & Record<string, unknown>> {
    const [first] = content;
    if (first?.type === "tool-result") {
      const { toolCallId, isError } = first;
      const toolName = toolNames.get(toolCallId);
      return { role: "toolResult", toolCallId, toolName, isError, content: await convert(first.content) };
    }
    if (isCompactCheckpointSource(source)) return { role: "compactionSummary", summary: plainText(content) };
    if (role === "assistant" || USER_SOURCES.includes(source.kind)) return { role, content: await convert(content) };
    // DSH injects workspace instructions and state under the user's role. They must not be pinned as the user's words.
    const customType = source.kind === "plugin" ? source.plugin : source.kind;
    return { role: "custom", customType, content: await convert(content) };
  }

  const converted: Message[] = [];
  for (const message of messages) converted.push(await translate(message));
  return converted;
}

/** Stores the images among the core's blocks as attachments. */
export async function toDsh(blocks: Replay["blocks"], attachments: AttachmentStore): Promise<ContentBlock[]> {
  const images = blocks.filter((block) => block.type === "image");
  const refs = await attachments.saveImages(
    images.map(({ data, mimeType }) => ({ data: Buffer.from(data, "base64"), mediaType: mimeType as ImageMediaType })),
  );
  return blocks.map((block) =>
    block.type === "image"
      ? { type: "image", attachment: refs[images.indexOf(block)] as ImageAttachmentRef }
      : // DSH joins neighbouring texts with nothing between them.
        { type: "text", text: `\n${block.text}\n` },
  );
}
