/** Functions of lists and objects. Several take text too. */

import { isObject } from "../../../resources/fields.ts";
import { type Arguments, carries, checkKnown, cuts, type Functions, takes } from "../arguments.ts";
import {
  areEqual,
  fingerprint,
  isInteger,
  type JsonObject,
  keyIn,
  member,
  objectOf,
  toText,
} from "../values.ts";
import { joined } from "./text.ts";

function distinct(items: readonly unknown[], args: Arguments): unknown[] {
  args.spendOnComparing();
  return [...new Map(items.map((item) => [fingerprint(item), item])).values()];
}

/** Objects merge at every depth. Anything else, a list too, is replaced. */
function merged(objects: readonly JsonObject[]): JsonObject {
  const byName = new Map<string, [string, unknown]>();
  for (const [key, value] of objects.flatMap(Object.entries)) {
    const [, earlier] = byName.get(key.toLowerCase()) ?? [];
    const isNested = isObject(earlier) && isObject(value);
    byName.set(key.toLowerCase(), [key, isNested ? merged([earlier, value]) : value]);
  }
  return Object.fromEntries(byName.values());
}

const lists = (args: Arguments) => args.each((index) => (args.peek(index) === null ? [] : args.list(index)));
const objects = (args: Arguments) =>
  args.each((index) => (args.peek(index) === null ? {} : args.object(index)));
const hasLists = (args: Arguments) => args.each((index) => args.peek(index)).some(Array.isArray);

function intersection(args: Arguments): unknown {
  if (hasLists(args)) {
    const [first = [], ...others] = lists(args);
    const sets = others.map((list) => new Set(list.map(fingerprint)));
    return distinct(first, args).filter((item) => sets.every((set) => set.has(fingerprint(item))));
  }
  const [first = {}, ...others] = objects(args);
  const isShared = ([key, value]: [string, unknown]) =>
    others.every((other) => Object.hasOwn(other, key) && areEqual(other[key], value));
  return Object.fromEntries(Object.entries(first).filter(isShared));
}

function lengthOf(args: Arguments): number {
  const value = args.peek(0);
  if (typeof value === "string" || Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(args.object(0)).length : args.refuse(0, "text, a list or an object");
}

function isSecondArgument(args: Arguments): (item: unknown) => boolean {
  const wanted = args.peek(1);
  if (typeof wanted !== "object") return (item) => item === wanted;
  args.spendOnComparing();
  const print = fingerprint(wanted);
  return (item) => fingerprint(item) === print;
}

function contains(args: Arguments): boolean {
  const container = args.any(0);
  if (Array.isArray(container)) return container.some(isSecondArgument(args));
  const part = toText(args.any(1));
  if (typeof container === "string") return args.searched(container, part).includes(part);
  return keyIn(args.object(0), part) !== undefined;
}

/** In text the search ignores case. */
function position(args: Arguments, isFromEnd: boolean): number {
  const sequence = args.sequence(0);
  if (typeof sequence === "string") {
    const part = args.text(1).toLowerCase();
    const text = args.searched(sequence.toLowerCase(), part);
    return isFromEnd ? text.lastIndexOf(part) : text.indexOf(part);
  }
  const isWanted = isSecondArgument(args);
  return isFromEnd ? sequence.findLastIndex(isWanted) : sequence.findIndex(isWanted);
}

function itemAt(args: Arguments, index: number): unknown {
  const sequence = args.sequence(0);
  return sequence.at(index) ?? (typeof sequence === "string" ? "" : null);
}

/** Follows the arguments from `first` on, and gives null as soon as one leads nowhere. */
function follow(start: unknown, args: Arguments, first: number): unknown {
  let value = start;
  for (const key of args.all(first)) {
    checkKnown(key, args.frame);
    value = Array.isArray(value) && isInteger(key) ? value[Number(key)] : member(value, toText(key));
  }
  return value;
}

function createObject(args: Arguments): JsonObject {
  if (args.length % 2 === 1) args.refuse(args.length, "the last key's value");
  return objectOf(
    Array.from({ length: args.length / 2 }, (_, at) => [args.text(2 * at), args.peek(2 * at + 1)]),
  );
}

function sortedItems(args: Arguments) {
  const items = Object.entries(args.object(0)).map(([key, value]) => ({ key, value }));
  return items.sort((left, right) => (left.key.toUpperCase() < right.key.toUpperCase() ? -1 : 1));
}

function listOf<Item>(args: Arguments, isItem: (item: unknown) => item is Item, expected: string) {
  const list = args.list(0);
  return list.every(isItem) ? list : args.refuse(0, expected);
}

export const collectionFunctions: Functions = {
  array: carries(1, 1, (args) => (Array.isArray(args.peek(0)) ? args.peek(0) : [args.peek(0)])),
  createArray: carries(0, Infinity, (args) => args.each((index) => args.peek(index))),
  createObject: carries(0, Infinity, createObject),
  concat: carries(1, Infinity, (args) =>
    hasLists(args) ? lists(args).flat() : joined(args.all().map(toText)),
  ),
  union: takes(1, Infinity, (args) =>
    hasLists(args) ? distinct(lists(args).flat(), args) : merged(objects(args)),
  ),
  intersection: takes(2, Infinity, intersection),
  distinct: takes(1, 1, (args) => distinct(args.list(0), args)),
  flatten: takes(1, 1, (args) => listOf(args, Array.isArray, "a list of lists").flat()),
  shallowMerge: takes(1, 1, (args) =>
    objectOf(listOf(args, isObject, "a list of objects").flatMap(Object.entries)),
  ),

  length: takes(1, 1, lengthOf),
  empty: takes(1, 1, (args) => args.peek(0) === null || lengthOf(args) === 0),
  contains: takes(2, 2, contains),
  indexOf: takes(2, 2, (args) => position(args, false)),
  lastIndexOf: takes(2, 2, (args) => position(args, true)),
  first: takes(1, 1, (args) => itemAt(args, 0)),
  last: takes(1, 1, (args) => itemAt(args, -1)),
  skip: takes(2, 2, (args) => args.sequence(0).slice(Math.max(0, args.integer(1)))),
  take: cuts(2, 2, (args) => args.sequence(0).slice(0, Math.max(0, args.integer(1)))),
  tryGet: carries(2, Infinity, (args) => follow(args.peek(0), args, 1)),
  indexFromEnd: takes(2, 2, (args) => args.list(0).at(-args.integer(1, 1, args.list(0).length))),
  tryIndexFromEnd: takes(2, Infinity, (args) => {
    const list = args.peek(0);
    return follow(Array.isArray(list) ? list[list.length - args.integer(1)] : null, args, 2);
  }),

  objectKeys: takes(1, 1, (args) => sortedItems(args).map(({ key }) => key)),
  items: takes(1, 1, sortedItems),
};
