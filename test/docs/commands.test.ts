import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { createProgram } from "../../src/cli/program.ts";
import { ROOT } from "../package/support.ts";
import { PAGE_PATHS, readPage } from "./pages.ts";

const SHELL_LANGUAGES = ["sh", "console", "yaml"];
/** After a prompt, variables or npx, and up to a comment, a pipe or a redirection. */
const INVOCATION =
  /^\s*(?:\$ )?(?:[A-Z_]+=\S+ )*(?:npx (?:--\S* )*)?busway (.*?)(?: +(?:#|\|\|?|&&?|>)(?: .*)?)?$/;
const PLACEHOLDER = /^[A-Z]+$/;

const program = createProgram(false);

/** Every line of shell in the pages, in a block or within a sentence. */
const lines = PAGE_PATHS.flatMap((page) => {
  const { blocks, spans } = readPage(page);
  const scripts = blocks.filter(({ language }) => SHELL_LANGUAGES.includes(language));
  const scriptLines = scripts.flatMap(({ code }) => code.replaceAll("\\\n", "").split("\n"));
  return [...scriptLines, ...spans].map((line) => ({ page, line }));
});

/** The words of a `busway` line that are no command, or no flag of its command. */
function unknownWords(line: string) {
  const words = INVOCATION.exec(line)?.[1].match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  if (words[0]?.startsWith("-")) words.unshift("serve");

  let command = program;
  while (command.commands.length > 0) {
    const [word] = words;
    const named = childOf(command, word);
    if (named !== undefined) words.shift();
    const child = named ?? childOf(command, command._defaultCommandName);
    // A sentence may name a group of commands, or stand a placeholder for one of them.
    if (child === undefined) return word === undefined || PLACEHOLDER.test(word) ? [] : [word];
    command = child;
  }
  const flags = ["--help", ...flagsOf(command)];
  return words.filter((word) => /^--?[a-z]/.test(word) && !flags.includes(word.split("=")[0]));
}

function childOf(command, name) {
  return command.commands.find((child) => child.name() === name);
}

function flagsOf(command) {
  if (command === null) return [];
  return [...command.options.flatMap(({ long, short }) => [long, short]), ...flagsOf(command.parent)];
}

function findings(find) {
  return lines.flatMap(({ page, line }) => find(line).map((word) => `${page}: '${word}' in: ${line}`));
}

test("every busway command and flag exists", () => {
  expect(lines.filter(({ line }) => INVOCATION.test(line)).length).toBeGreaterThan(100);
  expect(findings(unknownWords)).toEqual([]);
});

test.each([
  ["busway queue create jobs --lock-duration PT30S   # not --this", []],
  ["busway token --role Sender", []],
  ["busway queues create jobs", ["queues"]],
  ["$ busway queue make jobs", ["make"]],
  ["busway queue list --port 0 | cat", ["--port"]],
  ["BUSWAY_HOST=:: npx --no-install busway --memory --prot 0", ["--prot"]],
])("%s has the unknown words %j", (line, expected) => {
  expect(unknownWords(line)).toEqual(expected);
});

test("every npm script exists", () => {
  const scriptsIn = (line) => line.match(/(?<=npm run )[a-z][\w:-]*/g) ?? [];
  expect(findings((line) => scriptsIn(line).filter((name) => !(name in manifest.scripts)))).toEqual([]);
});

test("every example that a command names exists", () => {
  const examplesIn = (line) => line.match(/(?<![\w/])examples\/[\w./-]+/g) ?? [];
  expect(findings((line) => examplesIn(line).filter((path) => !existsSync(join(ROOT, path))))).toEqual([]);
});

test("no command would fetch the registry's package named busway, which is not this one", () => {
  const fetches = /\b(npx( -y| --yes)?|npm (i|install|add)( -\S+)*) busway\b/g;
  expect(findings((line) => line.match(fetches) ?? [])).toEqual([]);
});
