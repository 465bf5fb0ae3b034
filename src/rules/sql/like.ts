/** LIKE, in time proportional to the text: nothing here backtracks. A character is a UTF-16 unit, as in .NET. */

import { ruleFailures } from "../../errors/rules.ts";
import { LIMITS } from "../limits.ts";

export interface LikePattern {
  matches(text: string): boolean;
  /** The most work that one character of text can take. */
  readonly stepsPerCharacter: number;
}

const ANY_CHARACTER = -1;
const NEWLINE = 0x0a;
/** The engine's substring search is sure to be quick only for short needles. */
const NEEDLE_LENGTH_MAX = 250;

/** What stands between two `%`: character codes, and `ANY_CHARACTER` for `_`. */
type Piece = number[];

export function compileLike(pattern: string, escapeText: string): LikePattern {
  if (pattern.length > LIMITS.likePatternLength) {
    throw ruleFailures.tooLong("A LIKE pattern", LIMITS.likePatternLength);
  }
  const pieces = split(pattern, escapeText[0]);
  const isPlain = (piece: Piece) =>
    piece.length <= NEEDLE_LENGTH_MAX && !piece.includes(ANY_CHARACTER) && !piece.includes(NEWLINE);
  return pieces.every(isPlain) ? new PlainPattern(pieces) : new Automaton(pieces);
}

function split(pattern: string, escapeCharacter: string | undefined): Piece[] {
  let piece: Piece = [];
  const pieces = [piece];
  for (let index = 0; index < pattern.length; index++) {
    const character = pattern[index];
    if (character === escapeCharacter) {
      if (++index < pattern.length) piece.push(pattern.charCodeAt(index));
    } else if (character === "%") {
      piece = [];
      pieces.push(piece);
    } else {
      piece.push(character === "_" ? ANY_CHARACTER : pattern.charCodeAt(index));
    }
  }
  return pieces;
}

/** Literal pieces without a newline. The leftmost place for each leaves the most room for the rest. */
class PlainPattern implements LikePattern {
  readonly stepsPerCharacter = 1;
  private readonly prefix: string;
  private readonly middle: readonly string[];
  /** Undefined when the pattern has no `%`. */
  private readonly suffix: string | undefined;

  constructor(pieces: readonly Piece[]) {
    const [prefix = "", ...rest] = pieces.map((piece) => String.fromCharCode(...piece));
    this.prefix = prefix;
    this.suffix = rest.pop();
    this.middle = rest.filter((needle) => needle !== "");
  }

  matches(text: string): boolean {
    const { prefix, suffix } = this;
    if (suffix === undefined) return text === prefix;
    if (text.length < prefix.length + suffix.length) return false;
    if (!standsAt(text, 0, prefix) || !standsAt(text, text.length - suffix.length, suffix)) return false;
    const end = findInOrder(text, prefix.length, this.middle);
    return end >= 0 && end + suffix.length <= text.length && !text.includes("\n");
  }
}

/** Where the last needle ends when each is found as early as it can be, or -1. */
function findInOrder(text: string, from: number, needles: readonly string[]): number {
  let offset = from;
  for (const needle of needles) {
    const found = text.indexOf(needle, offset);
    if (found < 0) return -1;
    offset = found + needle.length;
  }
  return offset;
}

/** From the back, since a topic's patterns tend to begin alike and `startsWith` is slower for it. */
function standsAt(text: string, offset: number, literal: string): boolean {
  for (let index = literal.length - 1; index >= 0; index--) {
    if (text.charCodeAt(offset + index) !== literal.charCodeAt(index)) return false;
  }
  return true;
}

/**
 * Follows every way of matching at once (the shift-and algorithm). Bit `n` of the state says that the text so
 * far can match the pattern's first `n` characters, not counting `%`.
 */
class Automaton implements LikePattern {
  readonly stepsPerCharacter: number;
  private readonly length: number;
  /** The runs of literal characters. A quick search for them turns most texts away. */
  private readonly needles: readonly string[];
  /** The bits that a character moves on by one: those before a `_`, and those before itself. */
  private readonly advancedByAny: Int32Array;
  private readonly advancedBy = new Map<number, Int32Array>();
  /** The bits before a `%`, which stay set for any character but a newline. */
  private readonly held: Int32Array;
  private readonly state: Int32Array;

  constructor(pieces: readonly Piece[]) {
    const codes = pieces.flat();
    const words = (codes.length >> 5) + 1;
    this.length = codes.length;
    this.needles = pieces.flatMap(literalRuns).map((run) => run.slice(0, NEEDLE_LENGTH_MAX));
    this.stepsPerCharacter = 4 + words;
    this.state = new Int32Array(words);

    this.held = new Int32Array(words);
    let position = 0;
    for (const piece of pieces.slice(0, -1)) {
      position += piece.length;
      setBit(this.held, position);
    }

    this.advancedByAny = new Int32Array(words);
    for (const [bit, code] of codes.entries()) {
      if (code === ANY_CHARACTER) setBit(this.advancedByAny, bit);
    }
    for (const [bit, code] of codes.entries()) {
      const bits = this.advancedBy.get(code) ?? this.advancedByAny.slice();
      setBit(bits, bit);
      this.advancedBy.set(code, bits);
    }
  }

  matches(text: string): boolean {
    const { state, held, length } = this;
    if (text.length < length || findInOrder(text, 0, this.needles) < 0) return false;
    for (let word = 0; word < state.length; word++) state[word] = word === 0 ? 1 : 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const advanced = this.advancedBy.get(code) ?? this.advancedByAny;
      let carry = 0;
      let alive = 0;
      for (let word = 0; word < state.length; word++) {
        const before = state[word] ?? 0;
        const moving = before & (advanced[word] ?? 0);
        const staying = code === NEWLINE ? 0 : before & (held[word] ?? 0);
        const after = (moving << 1) | carry | staying;
        state[word] = after;
        alive |= after;
        carry = moving >>> 31;
      }
      if (alive === 0) return false;
    }
    return ((state[length >> 5] ?? 0) & (1 << (length & 31))) !== 0;
  }
}

function literalRuns(piece: Piece): string[] {
  const runs: string[] = [];
  let run = "";
  for (const code of [...piece, ANY_CHARACTER]) {
    if (code === ANY_CHARACTER && run !== "") runs.push(run);
    run = code === ANY_CHARACTER ? "" : run + String.fromCharCode(code);
  }
  return runs;
}

function setBit(words: Int32Array, bit: number): void {
  words[bit >> 5] = (words[bit >> 5] ?? 0) | (1 << (bit & 31));
}
