/** Looks over JSON before it is parsed: a few megabytes of brackets would overflow a stack or fill the heap. */

const JSON_DEPTH_MAX = 128;
export const JSON_VALUES_MAX = 1_000_000;

const QUOTE = '"'.charCodeAt(0);
const BACKSLASH = "\\".charCodeAt(0);
const SLASH = "/".charCodeAt(0);
const COMMA = ",".charCodeAt(0);
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");
const LINE_END = /[\r\n]/g;
const COMMENT_END = /\*\//g;

/** The limit that the text passes, as in "has more than 128 levels of nesting". Its syntax is not checked. */
export function excessOf(json: string, valuesMax = JSON_VALUES_MAX): string | undefined {
  let depth = 0;
  let valueCount = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    const opens = code === OPEN_LIST || code === OPEN_OBJECT;
    if (code === QUOTE) at = endOfString(json, at);
    else if (code === SLASH) at = endOfComment(json, at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth = Math.max(depth - 1, 0);
    if (opens && ++depth > JSON_DEPTH_MAX) return `has more than ${JSON_DEPTH_MAX} levels of nesting`;
    if ((opens || code === COMMA) && ++valueCount > valuesMax) {
      return `has more than ${valuesMax.toLocaleString("en-US")} values`;
    }
  }
  return undefined;
}

function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json.charCodeAt(at) !== QUOTE) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at;
}

function endOfComment(json: string, start: number): number {
  const kind = json[start + 1];
  if (kind !== "/" && kind !== "*") return start;
  const ending = kind === "/" ? LINE_END : COMMENT_END;
  ending.lastIndex = start + 2;
  return ending.test(json) ? ending.lastIndex - 1 : json.length;
}
