/** A body as text to read. */

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const DEPTH_MAX = 32;
const ROW_BYTES = 16;

/** Indents valid JSON token by token. Parsing it would round large numbers and drop repeated keys. */
export function indentJson(text: string): string {
  let depth = 0;
  const newLine = (step: number) => {
    depth += step;
    return `\n${"  ".repeat(Math.min(depth, DEPTH_MAX))}`;
  };
  const pieces = (text.match(JSON_TOKEN) ?? []).map((token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token;
  });
  return pieces.join("");
}

export function hexDump(bytes: Uint8Array): string {
  const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");
  const rows: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += ROW_BYTES) {
    const row = [...bytes.subarray(offset, offset + ROW_BYTES)];
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, ".");
    rows.push(
      `${hex(offset, 4)}  ${row
        .map((byte) => hex(byte, 2))
        .join(" ")
        .padEnd(ROW_BYTES * 3)} ${letters}`,
    );
  }
  return rows.join("\n");
}

export function bytesOf(body: string, encoding: "utf8" | "base64"): Uint8Array {
  return encoding === "utf8"
    ? new TextEncoder().encode(body)
    : Uint8Array.from(atob(body), (letter) => letter.charCodeAt(0));
}
