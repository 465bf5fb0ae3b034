/** A JSON file as people write it, with comments and trailing commas, that can say where each value stands. */

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { type JSONPath, printParseErrorCode, visit } from "jsonc-parser";
import { configFileErrors, type Position } from "../errors/config-file.ts";
import { type InputPath, resourceErrors } from "../errors/resources.ts";

const SIZE_MAX_MIB = 16;
const DEPTH_MAX = 64;
const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

export interface JsonFile {
  /** An integer too large for a number is a `bigint`. */
  readonly value: unknown;
  /** Where the key or list item at this path begins. Keys are spelt as in the file. */
  locate(path: InputPath): Position;
}

function position(lineIndex: number, columnIndex: number): Position {
  return { line: lineIndex + 1, column: columnIndex + 1 };
}

async function readText(file: string): Promise<string> {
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
function parse(file: string, text: string): unknown {
  const roots: unknown[] = [];
  const parents: (unknown[] | Record<string, unknown>)[] = [];
  let key = "";

  function add(value: unknown): void {
    const parent = parents.at(-1) ?? roots;
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  }

  function open(container: (typeof parents)[number], line: number, column: number): void {
    if (parents.length === DEPTH_MAX) throw configFileErrors.tooDeep(file, DEPTH_MAX, position(line, column));
    add(container);
    parents.push(container);
  }

  visit(
    text,
    {
      // Without a prototype, `__proto__` is a key like any other.
      onObjectBegin: (_offset, _length, line, column) => open(Object.create(null), line, column),
      onArrayBegin: (_offset, _length, line, column) => open([], line, column),
      onObjectEnd: () => parents.pop(),
      onArrayEnd: () => parents.pop(),
      onObjectProperty(name, _offset, _length, line, column) {
        key = name;
        if (!Object.hasOwn(parents.at(-1) ?? roots, name)) return;
        throw configFileErrors.at(file, resourceErrors.repeatedProperty(name).reason, position(line, column));
      },
      onLiteralValue(value, offset, length) {
        const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
        const digits = isRounded ? text.slice(offset, offset + length) : "";
        add(/^-?\d+$/.test(digits) ? BigInt(digits) : value);
      },
      onError(code, _offset, _length, line, column) {
        throw configFileErrors.syntax(file, printParseErrorCode(code), position(line, column));
      },
    },
    PARSE_OPTIONS,
  );

  if (roots.length === 0) throw configFileErrors.empty(file);
  return roots[0];
}

/** Reads the text again, so that a sound file pays nothing for positions. */
function locate(text: string, path: InputPath): Position {
  let found: Position | undefined;

  function consider(line: number, column: number, here: JSONPath): void {
    const isMatch = here.length === path.length && here.every((step, index) => step === path[index]);
    if (isMatch) found ??= position(line, column);
  }

  visit(
    text,
    {
      onObjectProperty: (name, _offset, _length, line, column, at) => consider(line, column, [...at(), name]),
      onObjectBegin: (_offset, _length, line, column, at) => consider(line, column, at()),
      onArrayBegin: (_offset, _length, line, column, at) => consider(line, column, at()),
      onLiteralValue: (_value, _offset, _length, line, column, at) => consider(line, column, at()),
    },
    PARSE_OPTIONS,
  );
  return found ?? position(0, 0);
}

export async function readJsonFile(file: string): Promise<JsonFile> {
  const text = await readText(file);
  return { value: parse(file, text), locate: (path) => locate(text, path) };
}
