/** A JSON file as people write it, with comments and trailing commas, that can say where each value stands. */

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { type JSONPath, printParseErrorCode, visit } from "jsonc-parser";
import { configFileErrors, type Position } from "../errors/config-file.ts";
import { type InputPath, resourceErrors } from "../errors/resources.ts";
import { JSON_VALUES_MAX } from "../resources/json-bounds.ts";

const SIZE_MAX_MIB = 16;
const DEPTH_MAX = 64;
const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const COMMENT_OR_STRING = /\/\/[^\r\n]*|\/\*.*?(?:\*\/|$)|"(?:[^"\\]+|\\.)*"?/gs;
const BREAKS = "\n\r\t";
/** Unicode sets these aside for a program's own use, so no file has them. */
const MASKS = "\uFDD0\uFDD1\uFDD2";

export interface JsonOptions {
  /** Resource Manager lets a string run over several lines, which JSON does not. */
  readonly hasMultilineText?: boolean;
}

export interface JsonFile {
  /** An integer too large for a number is a `bigint`. */
  readonly value: unknown;
  /** Where the key or list item at this path begins. Keys are spelt as in the file. */
  locate(path: InputPath): Position;
}

function positionOf(text: string, offset: number): Position {
  let [line, lineStart] = [1, 0];
  for (let at = 0; at < offset; at++) {
    const endsLine = text[at] === "\n" || (text[at] === "\r" && text[at + 1] !== "\n");
    if (!endsLine) continue;
    line++;
    lineStart = at + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

/** Hides the line breaks within strings from the parser. Every offset stays as it is. */
function masked(text: string): string {
  const mask = (string: string) =>
    string.replace(/[\n\r\t]/g, (found) => MASKS.charAt(BREAKS.indexOf(found)));
  return text.replace(COMMENT_OR_STRING, (token) => (token.startsWith('"') ? mask(token) : token));
}

function unmasked(string: string): string {
  return string.replace(/[\uFDD0-\uFDD2]/g, (found) => BREAKS.charAt(MASKS.indexOf(found)));
}

export async function readTextFile(file: string): Promise<string> {
  const sizeMaxBytes = SIZE_MAX_MIB * 2 ** 20;
  // A pipe has no size to ask for, so read one byte past the limit.
  const bytes = await buffer(createReadStream(file, { end: sizeMaxBytes })).catch((error) => {
    throw configFileErrors.unreadable(file, String(error.code));
  });
  if (bytes.length > sizeMaxBytes) throw configFileErrors.tooLarge(file, SIZE_MAX_MIB);

  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw configFileErrors.notUtf8(file);
  }
}

/** The library's own `parse` lets a repeated key win silently, and has no limit on depth. */
function parse(file: string, text: string, position: (offset: number) => Position): unknown {
  const roots: unknown[] = [];
  const parents: (unknown[] | Record<string, unknown>)[] = [];
  let key = "";
  let valueCount = 0;
  /** A string that has just run past the end of its line, and so may only lack its closing quote. */
  let longStringOffset: number | undefined;

  function add(value: unknown, offset: number): void {
    if (++valueCount > JSON_VALUES_MAX)
      throw configFileErrors.tooManyValues(file, JSON_VALUES_MAX, position(offset));
    const parent = parents.at(-1) ?? roots;
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  }

  function open(container: (typeof parents)[number], offset: number): void {
    if (parents.length === DEPTH_MAX) throw configFileErrors.tooDeep(file, DEPTH_MAX, position(offset));
    add(container, offset);
    parents.push(container);
  }

  visit(
    text,
    {
      // Without a prototype, `__proto__` is a key like any other.
      onObjectBegin: (offset) => open(Object.create(null), offset),
      onArrayBegin: (offset) => open([], offset),
      onObjectEnd: () => parents.pop(),
      onArrayEnd: () => parents.pop(),
      onObjectProperty(name, offset) {
        longStringOffset = undefined;
        key = name;
        if (!Object.hasOwn(parents.at(-1) ?? roots, name)) return;
        throw configFileErrors.at(file, resourceErrors.repeatedProperty(name).reason, position(offset));
      },
      onLiteralValue(literal, offset, length) {
        const value = typeof literal === "string" ? unmasked(literal) : literal;
        longStringOffset = value === literal ? undefined : offset;
        const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
        const digits = isRounded ? text.slice(offset, offset + length) : "";
        add(/^-?\d+$/.test(digits) ? BigInt(digits) : value, offset);
      },
      onError(code, offset) {
        const fault = longStringOffset === undefined ? printParseErrorCode(code) : "UnexpectedEndOfString";
        throw configFileErrors.syntax(file, fault, position(longStringOffset ?? offset));
      },
    },
    PARSE_OPTIONS,
  );

  if (roots.length === 0) throw configFileErrors.empty(file);
  return roots[0];
}

/** Reads the text again, so that a sound file pays nothing for positions. */
function offsetOf(text: string, path: InputPath): number {
  let found: number | undefined;

  function consider(offset: number, here: JSONPath): void {
    const isMatch = here.length === path.length && here.every((step, index) => step === path[index]);
    if (isMatch) found ??= offset;
  }

  visit(
    text,
    {
      onObjectProperty: (name, offset, _length, _line, _column, at) => consider(offset, [...at(), name]),
      onObjectBegin: (offset, _length, _line, _column, at) => consider(offset, at()),
      onArrayBegin: (offset, _length, _line, _column, at) => consider(offset, at()),
      onLiteralValue: (_value, offset, _length, _line, _column, at) => consider(offset, at()),
    },
    PARSE_OPTIONS,
  );
  return found ?? 0;
}

/** `file` names the text in refusals. */
export function parseJson(file: string, written: string, options: JsonOptions = {}): JsonFile {
  const text = written.replace(/^\uFEFF/, "");
  const parsed = options.hasMultilineText ? masked(text) : text;
  const position = (offset: number) => positionOf(text, offset);
  return { value: parse(file, parsed, position), locate: (path) => position(offsetOf(parsed, path)) };
}
