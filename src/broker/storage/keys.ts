/**
 * Every key that a namespace stores. Numbers are fixed-width hex, so keys order as the numbers do.
 * docs/architecture.md describes the records; changing either needs a new format version.
 */

import type { Key } from "../../store/store.ts";

const ID_DIGITS = 8;
const NUMBER_DIGITS = 12;

const id = (value: number) => value.toString(16).padStart(ID_DIGITS, "0");
const number = (value: number) => value.toString(16).padStart(NUMBER_DIGITS, "0");
// Hex cannot hold the slash, so no name's keys begin with another name's.
const name = (text: string) => `${Buffer.from(text).toString("hex")}/`;

export const keys = {
  nextEntityId: "m",
  entities: "e",
  entity: (entityId: number): Key => `e${id(entityId)}`,
  rules: "f",
  rule: (subscriptionId: number, ruleName: string): Key => `f${id(subscriptionId)}${name(ruleName)}`,
  allCounts: "n",
  counts: (tableId: number): Key => `n${id(tableId)}`,

  /** Blocks sort last, so that the small records share few pages. */
  block: (blockId: number): Key => `z${number(blockId)}`,
  chunk: (blockId: number, position: number): Key => `y${number(blockId)}${id(position)}`,
  usages: "b",
  usage: (blockId: number): Key => `b${number(blockId)}`,
  stagings: "g",
  staging: (blockId: number): Key => `g${number(blockId)}`,

  /** These four are prefixes, which `withNumber` completes with a run's first sequence number. */
  runs: (tableId: number): Key => `r${id(tableId)}`,
  activeRuns: (tableId: number): Key => `a${id(tableId)}`,
  activeInSession: (tableId: number, sessionId?: string): Key => ofSession("i", tableId, sessionId),
  waitingInSession: (tableId: number, sessionId?: string): Key => ofSession("j", tableId, sessionId),
  sessionState: (tableId: number, sessionId?: string): Key => ofSession("s", tableId, sessionId),

  due: "d",
  dueRun: (timeMs: number, tableId: number, first: number): Key =>
    `d${number(timeMs)}r${id(tableId)}${number(first)}`,
  dueIds: (timeMs: number, unique: string): Key => `d${number(timeMs)}u${unique}`,
  messageId: (entityId: number, text: string): Key =>
    `u${id(entityId)}${Buffer.from(text).toString("latin1")}`,
};

/** Without a session, the prefix of all of the table's sessions. */
function ofSession(letter: string, tableId: number, sessionId: string | undefined): Key {
  return `${letter}${id(tableId)}${sessionId === undefined ? "" : name(sessionId)}`;
}

export function withNumber(prefix: Key, value: number): Key {
  return prefix + number(value);
}

/** A bound above every key that continues the prefix with hex digits or letters. */
export function after(prefix: Key): Key {
  return `${prefix}\xff`;
}

export function lastNumberOf(key: Key): number {
  return Number.parseInt(key.slice(-NUMBER_DIGITS), 16);
}

export function idOf(key: Key): number {
  return Number.parseInt(key.slice(1, 1 + ID_DIGITS), 16);
}

export function sessionIdOf(key: Key): string {
  return Buffer.from(key.slice(1 + ID_DIGITS, key.indexOf("/")), "hex").toString();
}

export function readDueKey(key: Key): { timeMs: number; run?: { tableId: number; first: number } } {
  const timeMs = Number.parseInt(key.slice(1, 1 + NUMBER_DIGITS), 16);
  const subject = key.slice(1 + NUMBER_DIGITS);
  if (!subject.startsWith("r")) return { timeMs };
  return { timeMs, run: { tableId: idOf(subject), first: lastNumberOf(subject) } };
}
