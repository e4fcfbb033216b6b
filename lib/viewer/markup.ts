import { printable } from "./printable.js";

/** HTML that is safe to embed as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | undefined | readonly Part[];

function embed(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === undefined) return "";
  if (typeof part === "object") return part.map(embed).join("");
  return printable(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template tag that escapes every value but another template's result, so no text can become an element. */
export function html(template: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(template.reduce((source, literal, index) => source + embed(parts[index - 1]) + literal));
}
