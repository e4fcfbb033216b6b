/** Three wire formats. Each reads a body into `{ role, content }` messages, and writes a reply as server-sent events. */

const list = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const text = (value) => ({ type: "text", text: value });
const fromUrl = (url, detail) => ({ type: "image", data: url.slice(url.indexOf(",") + 1), detail });

function blocks(content) {
  return list(content).flatMap((block) => {
    if (block.type === "image") return [{ type: "image", data: block.source.data }];
    if (block.type === "image_url") return [fromUrl(block.image_url.url, block.image_url.detail)];
    if (block.type === "input_image") return [fromUrl(block.image_url, block.detail)];
    if (block.type === "tool_result") return blocks(block.content).map((inner) => ({ ...inner, result: true }));
    if (block.type === "tool_use") return [text(JSON.stringify(block.input))];
    return [text(block.text ?? block.thinking ?? "")];
  });
}

const results = (content) => ({ role: "tool", content: blocks(content).map((block) => ({ ...block, result: true })) });

const anthropic = {
  read: (body) => [
    { role: "system", content: blocks(body.system) },
    ...body.messages.map(({ role, content }) => ({ role, content: blocks(content) })),
  ],
  write(reply, usage, id) {
    const parts = [];
    if (reply.thinking) {
      parts.push([
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: reply.thinking },
        { type: "signature_delta", signature: "mock" },
      ]);
    }
    if (reply.text) parts.push([text(""), { type: "text_delta", text: reply.text }]);
    if (reply.tool) {
      parts.push([
        { type: "tool_use", id: `call_${id}`, name: reply.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(reply.args) },
      ]);
    }
    const counts = { input_tokens: usage.input, output_tokens: usage.output };
    return [
      { type: "message_start", message: { id: `msg_${id}`, role: "assistant", content: [], usage: counts } },
      ...parts.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: reply.tool ? "tool_use" : "end_turn" }, usage: counts },
      { type: "message_stop" },
    ];
  },
};

const completions = {
  read: (body) =>
    body.messages.map(({ role, content, tool_calls = [] }) =>
      role === "tool"
        ? results(content)
        : { role, content: [...blocks(content), ...tool_calls.map((call) => text(call.function.arguments))] },
    ),
  write(reply, usage, id) {
    const chunk = (delta, finish_reason = null) => ({ id: `c_${id}`, choices: [{ index: 0, delta, finish_reason }] });
    const call = { name: reply.tool, arguments: JSON.stringify(reply.args) };
    const tool_calls = reply.tool && [{ index: 0, id: `call_${id}`, type: "function", function: call }];
    return [
      chunk({ role: "assistant", reasoning_content: reply.thinking, content: reply.text, tool_calls }),
      {
        ...chunk({}, reply.tool ? "tool_calls" : "stop"),
        usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.total },
      },
      "[DONE]",
    ];
  },
};

const responses = {
  read: (body) => [
    { role: "system", content: blocks(body.instructions) },
    ...body.input.map((item) => {
      if (item.type === "function_call_output") return results(item.output);
      return { role: item.role ?? "assistant", content: blocks(item.arguments ?? item.content) };
    }),
  ],
  write(reply, usage, id) {
    const output = [];
    if (reply.text) {
      const content = [{ type: "output_text", text: reply.text, annotations: [] }];
      output.push({ type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content });
    }
    if (reply.tool) {
      const call = { name: reply.tool, arguments: JSON.stringify(reply.args) };
      output.push({ type: "function_call", id: `fc_${id}`, call_id: `call_${id}`, ...call });
    }
    const counts = { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.total };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      ...output.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item: { ...item, content: [], arguments: "" } },
        { type: "response.output_item.done", output_index, item },
      ]),
      { type: "response.completed", response: { id: `resp_${id}`, status: "completed", output, usage: counts } },
    ];
  },
};

const FORMATS = { messages: anthropic, completions, responses };

/** Picks a format by the last part of a request's path. */
export const formatOf = (path) => FORMATS[path.split("/").at(-1)];

export const encodeEvents = (events) =>
  events
    .map((event) => {
      const data = typeof event === "string" ? event : JSON.stringify(event);
      return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
    })
    .join("");
