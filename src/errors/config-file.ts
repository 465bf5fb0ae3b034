/** Refusals of a configuration file. Each is one line: the place, the cause and the cure. */

import { BuswayError } from "./busway-error.ts";
import { printable, ResourceError } from "./resources.ts";

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const UNREADABLE: Readonly<Record<string, string>> = {
  ENOENT: "The file does not exist. Check the path.",
  ENOTDIR: "The file does not exist. Check the path.",
  EACCES: "The file cannot be read. Give this user permission to read it.",
  // Docker makes a folder when it is told to mount a file that is missing.
  EISDIR: "This is a folder. Name the file; in a container, check that the mounted file exists on the host.",
};

/** By the parser's names for the faults. */
const SYNTAX_FAULTS: Readonly<Record<string, string>> = {
  InvalidSymbol:
    "Unexpected text. Put keys and text in straight double quotes, and write true, false and null in lower case.",
  InvalidNumberFormat: "The number is malformed. Write it in plain digits.",
  UnexpectedEndOfNumber: "The number is incomplete. Write it in plain digits.",
  PropertyNameExpected:
    "A key is expected here. Add one in double quotes, or check the commas and brackets before it.",
  ValueExpected: "A value is expected here. Add one, or check the commas and brackets before it.",
  ColonExpected: "A colon is missing. Add one after the key.",
  CommaExpected: "A comma or a closing bracket is missing. Add it after the previous value.",
  CloseBraceExpected: "An object is not closed. Add '}'.",
  CloseBracketExpected: "A list is not closed. Add ']'.",
  EndOfFileExpected:
    "There is text after the end of the document. Remove it, or check the brackets before it.",
  UnexpectedEndOfComment: "A comment is not closed. Add '*/'.",
  UnexpectedEndOfString: "A string is not closed on its line. Add the closing double quote.",
  InvalidUnicode: "A \\u escape is malformed. Give it four hexadecimal digits.",
  InvalidEscapeCharacter: "A string has an unknown escape. Write a backslash as \\\\.",
  InvalidCharacter: "A string has a control character. Write a tab as \\t.",
};

const LAYOUT = '{ "UserConfig": { "Namespaces": [{ "Name": "busway", "Queues": [{ "Name": "orders" }] }] } }';

function inFile(file: string, reason: string, position?: Position): BuswayError {
  const place = position ? `${file}:${position.line}:${position.column}` : file;
  return new BuswayError("setup", printable(`${place}: ${reason}`));
}

export const configFileErrors = {
  at: inFile,

  unreadable: (file: string, code: string) =>
    inFile(
      file,
      UNREADABLE[code] ?? `The file cannot be read (${code}). Check the path and its permissions.`,
    ),

  tooLarge: (file: string, sizeMaxMiB: number) =>
    inFile(file, `The file is larger than ${sizeMaxMiB} MiB. Split it into several files.`),

  notUtf8: (file: string) => inFile(file, "The file is not UTF-8 text. Save it with the UTF-8 encoding."),

  empty: (file: string) =>
    inFile(file, "The file is empty. Check that it was saved, and that whatever writes it succeeded.", {
      line: 1,
      column: 1,
    }),

  syntax: (file: string, fault: string, position: Position) =>
    inFile(file, SYNTAX_FAULTS[fault] ?? "This is not valid JSON. Correct it.", position),

  tooManyValues: (file: string, valuesMax: number, position: Position) =>
    inFile(file, `The file has more than ${valuesMax.toLocaleString("en-US")} values. Split it.`, position),

  tooDeep: (file: string, depthMax: number, position: Position) =>
    inFile(file, `The file nests more than ${depthMax} levels deep. Check its brackets.`, position),

  otherFormat: () => new ResourceError(`This file has no 'UserConfig'. Lay it out as ${LAYOUT}`),

  noNamespace: () =>
    new ResourceError('The file declares no namespace. Add "Namespaces": [{ "Name": "busway" }].', {
      path: ["namespaces"],
    }),

  noFilter: () => new ResourceError("The rule has no filter. Add a SqlFilter or a CorrelationFilter."),

  twoFilters: () =>
    new ResourceError("The rule has both a SqlFilter and a CorrelationFilter. Keep one, or make two rules."),

  filterTypeMismatch: (filterType: string) =>
    new ResourceError(
      `The FilterType is '${filterType}', but the rule has no ${filterType}Filter. Add one, or change the type.`,
      { path: ["filterType"] },
    ),
};
