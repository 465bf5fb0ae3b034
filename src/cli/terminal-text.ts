/** Text that came from users, made safe to print. */

// Controls can drive a terminal; separators and direction marks can disguise what stands beside them.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function escapeCharacter(character: string): string {
  if (character === "\n") return "\\n";
  if (character === "\r") return "\\r";
  if (character === "\t") return "\\t";
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line in which every control character is spelt out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

/** One line of JSON. `JSON.stringify` alone lets the C1 controls and the direction marks through. */
export function printableJson(value: unknown): string {
  return printable(JSON.stringify(value));
}
