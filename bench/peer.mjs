// The peer behind the same calls that we time of our own.
import { countTokens } from "@oh-my-pi/pi-natives";
import * as peer from "@oh-my-pi/snapcompact";
import { imageTokens } from "../index.js";

export const transcript = (messages) => peer.serializeConversation(messages, { includeThinking: false });

export const render = (text, name, frameSize) =>
  peer.renderMany(text, { shape: peer.resolveShape({}, name), frameSize });

export function compact(messages, { model, maxFrames, previous }) {
  const preparation = {
    firstKeptEntryId: "kept",
    messagesToSummarize: messages,
    turnPrefixMessages: [],
    tokensBefore: 0,
    fileOps: peer.createFileOps(),
    previousPreserveData: previous?.preserveData,
  };
  return peer.compact(preparation, { model, maxFrames, includeThinking: false });
}

/** What its host would send, and the transcript that those blocks hold. */
export function sent({ summary, preserveData }) {
  const archive = peer.getPreservedArchive(preserveData);
  const blocks = [{ type: "text", text: summary }, ...peer.historyBlocks(archive)];
  return { blocks, frames: archive.frames, text: archive.text ?? "", droppedChars: archive.truncatedChars };
}

/** Prices either side's blocks alike: text by the model's tokenizer, and images by their real size. */
export function bill(blocks, { model, tokenizer }) {
  const price = (block) => {
    if (block.type === "text") return countTokens(block.text, tokenizer);
    const header = Buffer.from(block.data.slice(0, 32), "base64");
    return imageTokens(header.readUInt32BE(16), header.readUInt32BE(20), { model });
  };
  return blocks.reduce((sum, block) => sum + price(block), 0);
}
