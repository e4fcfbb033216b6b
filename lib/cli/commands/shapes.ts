import { resolveShape, shapes } from "../../api.js";
import type { Resolution, Shape, ShapeName } from "../../types.js";
import { grouped } from "../../viewer/wording.js";
import type { Command } from "../arguments.js";
import { readerOptions } from "../flags.js";
import { table } from "../terminal.js";

function describeType({ font, size, cell, pitch, columns = 1, ink, dimWords }: Shape): string {
  const traits = [
    size ? `${font} ${size} px` : font,
    cell ? `cells ${cell} x ${pitch}` : `pitch ${pitch}`,
    columns > 1 && `${columns} columns`,
    ink === "sentence" && "hue by sentence",
    dimWords && "dim words",
  ];
  return traits.filter(Boolean).join(", ");
}

function describeChoice(model: string | undefined, auto: Resolution): string {
  const lines = [
    `* is the default for ${model ?? "an unknown model; name yours with --model"}.`,
    `Reader rule: ${auto.rule}. Route rule: ${auto.routeRule}, ${auto.maxImages} images a request. Tables of ${auto.asOf}.`,
  ];
  if (auto.estimate) lines.push("The price of a frame on this model is a guess.");
  return lines.join("\n");
}

export const shapesCommand: Command = {
  name: "shapes",
  summary: "list the shapes, and which one a model gets",
  usage: [""],
  description:
    "Lists the built-in shapes, with the size and price of a full frame on the model, and marks its default.",
  operands: [0, 0],
  flags: ["model", "provider", "frame-size"],

  run(_, flags, terminal) {
    const { model, frameSize } = readerOptions(flags);
    const auto = resolveShape(model, { frameSize });
    const all = (Object.keys(shapes()) as ShapeName[]).map((shape) => resolveShape(model, { shape, frameSize }));
    const rows = all.map(({ name, shape, width, height, frameTokens }) => [
      `${name}${name === auto.name ? " *" : ""}`,
      `${width} x ${height}`,
      grouped(frameTokens),
      describeType(shape),
    ]);
    const list = all.map(({ name, shape, width, height, frameTokens }) => ({
      name,
      shape,
      width,
      height,
      frameTokens,
    }));
    return terminal.result(
      { model: model?.id, auto, shapes: list },
      `${table([["Shape", "Frame", "Tokens", "Type"], ...rows], [2])}\n\n${describeChoice(model?.id, auto)}`,
    );
  },
};
