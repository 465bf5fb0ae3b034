/** Standard output for results, and standard error for refusals. */

import { fstatSync, writeFileSync } from "node:fs";
import { errorBody } from "../api/host/error-body.ts";
import type { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { withoutPasswords } from "./passwords.ts";
import { printable, printableJson } from "./terminal-text.ts";

const STDOUT = 1;

/** Resolves once the system has taken all of the text. */
export async function print(text: string): Promise<void> {
  try {
    // Node's stream for a file takes a short write, as on a full disk, for a whole one.
    if (fstatSync(STDOUT).isFile()) writeFileSync(STDOUT, text);
    else await writeToStream(text);
  } catch (error) {
    throw commandErrors.cannotPrint(error);
  }
}

function writeToStream(text: string): Promise<void> {
  // The callback reports a failure. Unheard, the same failure as an event would end the process.
  if (process.stdout.listenerCount("error") === 0) process.stdout.on("error", () => {});
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
  });
}

export function printJson(value: unknown): Promise<void> {
  return print(`${printableJson(value)}\n`);
}

export function printRefusal(error: BuswayError, isJson: boolean): void {
  const { error: fields } = errorBody(error);
  const message = withoutPasswords(fields.message);
  const body = { error: { ...fields, message } };
  // A wait that timed out lists what it saw, a line each. Every other refusal is one line.
  const lines = error.kind === "timeout" ? message.split("\n") : [message];
  process.stderr.write(`${isJson ? printableJson(body) : `busway: ${lines.map(printable).join("\n")}`}\n`);
}

/** Anything but a terminal may be a log that others read. */
export function mayShowSecrets(): boolean {
  return process.stdout.isTTY === true;
}

export function secret(text: string): string {
  return mayShowSecrets() ? text : "(shown only in a terminal, or with --json)";
}
