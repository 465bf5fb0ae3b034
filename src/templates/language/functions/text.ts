/** Functions of text. */

import { BuswayError } from "../../../errors/busway-error.ts";
import { parseJson } from "../../json-file.ts";
import { type Arguments, carries, cuts, type Functions, takes } from "../arguments.ts";
import { checkSize, LIMITS } from "../limits.ts";
import { toText } from "../values.ts";

const DELIMITERS_LENGTH_MAX = 4096;

const toBase64 = (text: string) => Buffer.from(text).toString("base64");

function fromBase64(text: string, args: Arguments): string {
  const isSound = /^[A-Za-z0-9+/\s]*={0,2}$/.test(text);
  return isSound ? Buffer.from(text, "base64").toString() : args.refuse(0, "base64");
}

/** Resource Manager's reader takes text in single quotes too. */
function fromJson(text: string, args: Arguments): unknown {
  args.spend(text.length);
  const doubleQuoted = text.replace(
    /"(?:[^"\\]+|\\.)*"?|'((?:[^'\\]+|\\.)*)'?/gs,
    (whole, inner?: string) => {
      return inner === undefined ? whole : `"${inner.replace(/\\.|"/gs, requoted)}"`;
    },
  );
  try {
    return parseJson("json()", doubleQuoted, { hasMultilineText: true }).value;
  } catch (error) {
    if (!(error instanceof BuswayError)) throw error;
    return args.refuse(0, "JSON");
  }
}

function requoted(part: string): string {
  if (part === '"') return '\\"';
  return part === "\\'" ? "'" : part;
}

function fromUriComponent(text: string, args: Arguments): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return args.refuse(0, "percent-encoded text");
  }
}

function uriComponent(text: string): string {
  const escapeByte = (byte: number) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(/[^\w.~-]+/g, (run) => Array.from(Buffer.from(run), escapeByte).join(""));
}

function split(args: Arguments): string[] {
  const delimiters = [args.any(1)].flat();
  if (!delimiters.every((item) => typeof item === "string")) return args.refuse(1, "text or a list of texts");
  const letters = delimiters.join("");
  if (letters.length > DELIMITERS_LENGTH_MAX)
    args.refuse(1, `at most ${DELIMITERS_LENGTH_MAX} characters in all`);
  const patterns = delimiters.filter((item) => item !== "").map((item) => item.replace(/\W/g, "\\$&"));
  args.spend(letters.length + (args.text(0).length * letters.length) / 16);
  return patterns.length === 0 ? [args.text(0)] : args.text(0).split(new RegExp(patterns.join("|")));
}

/** Checks the length first, since the result can be as long as the product of its inputs. */
export function joined(parts: readonly string[], separator = ""): string {
  checkSize(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

export const textFunctions: Functions = {
  string: carries(1, 1, (args) => toText(args.any(0))),
  toLower: carries(1, 1, (args) => args.text(0).toLowerCase()),
  toUpper: carries(1, 1, (args) => args.text(0).toUpperCase()),
  trim: carries(1, 1, (args) => args.text(0).trim()),
  startsWith: takes(2, 2, (args) => args.text(0).toLowerCase().startsWith(args.text(1).toLowerCase())),
  endsWith: takes(2, 2, (args) => args.text(0).toLowerCase().endsWith(args.text(1).toLowerCase())),
  split: takes(2, 2, split),
  join: carries(2, 2, (args) => joined(args.list(0).map(toText), args.text(1))),
  replace: carries(3, 3, (args) => {
    if (args.text(1) === "") args.refuse(1, "text that is not empty");
    return joined(args.searched(args.text(0), args.text(1)).split(args.text(1)), args.text(2));
  }),
  substring: cuts(1, 3, (args) => {
    const text = args.text(0);
    const start = args.has(1) ? args.integer(1, 0, text.length) : 0;
    return text.slice(start, args.has(2) ? start + args.integer(2, 0, text.length - start) : undefined);
  }),
  padLeft: takes(2, 3, (args) => {
    const padding = args.has(2) ? args.text(2) : " ";
    if (padding.length !== 1) args.refuse(2, "one character");
    return toText(args.any(0)).padStart(args.integer(1, 0, LIMITS.valueSize), padding);
  }),

  json: takes(1, 1, (args) => fromJson(args.text(0), args)),
  base64: takes(1, 1, (args) => toBase64(args.text(0))),
  base64ToString: takes(1, 1, (args) => fromBase64(args.text(0), args)),
  base64ToJson: takes(1, 1, (args) => fromJson(fromBase64(args.text(0), args), args)),
  dataUri: takes(1, 1, (args) => `data:text/plain;charset=utf-8;base64,${toBase64(toText(args.any(0)))}`),
  dataUriToString: takes(1, 1, (args) => {
    const [, header, data = ""] = /^data:([^,]*),(.*)$/is.exec(args.text(0)) ?? args.refuse(0, "a data URI");
    return header?.endsWith(";base64") ? fromBase64(data, args) : fromUriComponent(data, args);
  }),
  uriComponent: takes(1, 1, (args) => {
    args.spend(args.text(0).length);
    return uriComponent(args.text(0));
  }),
  uriComponentToString: takes(1, 1, (args) => fromUriComponent(args.text(0), args)),
  uri: takes(2, 2, (args) => {
    const [base, relative] = [args.text(0), args.text(1)];
    return URL.canParse(relative, base) ? new URL(relative, base).href : args.refuse(0, "an absolute URI");
  }),
};
