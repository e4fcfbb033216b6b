/** Controls other than tab and line ends, and the marks that reorder the text around them. */
const ACTIVE = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Writes each character that would steer a terminal or a page as a `\u` escape. Nothing is dropped, so the reader
 * sees what was there, and JSON stays JSON of the same value.
 */
export function printable(text: string): string {
  return text.replace(ACTIVE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
