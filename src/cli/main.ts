#!/usr/bin/env node

/** The `busway` command. It runs one line, and turns a failure into a refusal. */

import { CommanderError } from "commander";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { printRefusal } from "./output.ts";
import { hidePasswordsInTitle } from "./passwords.ts";
import { createProgram } from "./program.ts";

const PROGRAM_FLAGS = ["-h", "--help", "-V", "--version"];

const args = process.argv.slice(2);
hidePasswordsInTitle(args);
// Not left to Commander, which may refuse the line before it has read this flag.
const isJson = args.includes("--json");

const program = createProgram(isJson);

try {
  await program.parseAsync(needsDefaultCommand() ? ["serve", ...args] : args, { from: "user" });
} catch (error) {
  // Commander ends a run that printed help or the version in this way too.
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    printRefusal(refusalOf(error), isJson);
    process.exitCode = 1;
  }
}

/** Commander's own default command would take a misspelt command for an argument of `serve`. */
function needsDefaultCommand(): boolean {
  const first = args.find((arg) => arg !== "--json");
  return first === undefined || (first.startsWith("-") && !PROGRAM_FLAGS.includes(first));
}

function refusalOf(error: unknown): BuswayError {
  if (error instanceof BuswayError) return error;
  if (!(error instanceof CommanderError)) return commandErrors.unexpected(error);
  if (error.code === "commander.help") return commandErrors.usage("A command is missing.");
  return commandErrors.usage(error.message.replace(/^error: /, "").replace("\n", " "));
}
