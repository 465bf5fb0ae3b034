/** Walks a data file's trees in order of key. It trusts no page, notes each fault, and goes on past it. */

import { int64, type LmdbFile, type Meta, NO_PAGE, PAGE, PageKind, type Tree } from "./lmdb-file.ts";
import type { Key } from "./store.ts";

const NODE = { flags: 4, keyBytes: 6, key: 8 };
const OVERFLOW = { firstPage: 0, pageCount: 16, end: 24 };
const OVERFLOWING_NODE = 0x01;
const DEPTH_MAX = 32;
const [UNSEEN, IN_USE, FREE] = [0, 1, 2];

export interface FileRecord {
  /** With its keyspace's prefix. */
  readonly key: Key;
  /** Its value lies outside the tree, and takes a read of its own. */
  readonly isLarge: boolean;
  value(): Buffer;
}

export interface Fault {
  readonly page: number;
  readonly problem: string;
  /** Set if records are out of reach: they lay from this key on, and below `to` if there is one. */
  readonly lost?: Bounds;
}

interface Bounds {
  readonly from: Key;
  readonly to: Key | undefined;
}

interface Node {
  readonly key: Key;
  readonly bytes: Buffer;
  readonly dataStart: number;
}

export class Walk {
  readonly faults: Fault[] = [];
  readonly meta: Meta;
  /** Something in use lies past the end of the file. */
  isTruncated = false;
  readonly #file: LmdbFile;
  readonly #pages: Uint8Array;
  readonly #shunsFreePages: boolean;

  /** Checks the headers at once. A damaged pointer may lead to a free page, whose records are out of date. */
  constructor(file: LmdbFile, { shunsFreePages = false } = {}) {
    this.#shunsFreePages = shunsFreePages;
    this.#file = file;
    this.#pages = new Uint8Array(file.pageCount);
    const [first, second] = file.metas;
    // A header has no checksum, and a flipped bit in its number would quietly bring back an older commit.
    const [firstAge, secondAge] = [file.writtenBy(first), file.writtenBy(second)];
    const ages = [firstAge, secondAge];
    const stated = second.transaction > first.transaction ? second : first;
    const older = stated === first ? 1 : 0;
    const isOlderNewer = (ages[older] ?? 0) > (file.metas[older]?.transaction ?? 0);
    const areNeighbours = Math.abs(first.transaction - second.transaction) <= 1;
    const isStatedTrue = file.writtenBy(stated) === stated.transaction || stated.main.root === NO_PAGE;
    const isSound =
      first.isWellFormed && second.isWellFormed && areNeighbours && isStatedTrue && !isOlderNewer;
    this.meta = isSound ? stated : secondAge > firstAge ? second : first;
    if (isSound) return;
    this.isTruncated = [stated.free, stated.main].some(({ root }) => this.#isCutOff(root, stated));
    const isPresent = Math.max(...ages) >= stated.transaction || !areNeighbours;
    const problem = isPresent ? "a header is damaged" : "the last commit is out of reach";
    this.faults.push({ page: 0, problem });
  }

  /** Every record that can be reached. Call it once. */
  *records(): Generator<FileRecord> {
    for (const { value } of this.#tree(this.meta.free, false)) this.#checkFreeList(value());
    yield* this.#tree(this.meta.main, true);
  }

  *#tree(tree: Tree, isMain: boolean): Generator<FileRecord> {
    const faultCount = this.faults.length;
    const tally = { entries: 0, depth: 0 };
    const bounds = isMain ? { from: "", to: undefined } : undefined;
    if (tree.root !== NO_PAGE) yield* this.#subtree(tree.root, bounds, 1, tally);
    if (this.faults.length > faultCount) return;
    if (tally.entries === tree.entryCount && tally.depth === tree.depth) return;
    const lost = tally.entries < tree.entryCount ? bounds : undefined;
    const problem = `its tree has ${tally.entries} records in ${tally.depth} levels, which its header denies`;
    this.faults.push({ page: tree.root, problem, lost });
  }

  /** The tree of free pages has no `bounds`, since its keys do not order as bytes. */
  *#subtree(
    page: number,
    bounds: Bounds | undefined,
    depth: number,
    tally: { entries: number; depth: number },
  ): Generator<FileRecord> {
    const note = (problem: string) => void this.faults.push({ page, problem, lost: bounds });
    if (depth > DEPTH_MAX || !this.#claim(page, 1)) return note("the page is missing");
    const bytes = this.#file.read(page * this.#file.pageBytes, this.#file.pageBytes);
    const kind = bytes.readUInt16LE(PAGE.flags);
    const isBranch = (kind & PageKind.branch) !== 0;
    const isInPlace = int64(bytes, PAGE.number) === page;
    if (!isInPlace) return note("another page is in its place");
    const { nodes, isWhole } = nodesOf(bytes, isBranch);
    const isPast = int64(bytes, PAGE.transaction) <= this.meta.transaction;
    if (!isWhole || !isPast || (kind !== PageKind.branch && kind !== PageKind.leaf))
      note("the page is damaged");
    // A branch's first key is not used.
    const keys = nodes.map(({ key }, at) => (isBranch && at === 0 ? (bounds?.from ?? "") : key));
    if (bounds && !areInOrder(keys, bounds)) note("its keys are out of order");

    for (const [at, node] of nodes.entries()) {
      if (isBranch) {
        const inner = bounds && { from: keys[at] as Key, to: keys[at + 1] ?? bounds.to };
        yield* this.#subtree(node.bytes.readUIntLE(0, 6), inner, depth + 1, tally);
        continue;
      }
      tally.entries++;
      tally.depth = depth;
      yield { key: node.key, isLarge: isOverflowing(node.bytes), value: this.#valueOf(node, page) };
    }
  }

  #valueOf({ bytes, dataStart }: Node, page: number): () => Buffer {
    const size = bytes.readUInt32LE(0);
    if (!isOverflowing(bytes)) return () => bytes.subarray(dataStart, dataStart + size);
    const first = int64(bytes, dataStart + OVERFLOW.firstPage);
    const count = int64(bytes, dataStart + OVERFLOW.pageCount);
    const { pageBytes } = this.#file;
    if (size + PAGE.body <= count * pageBytes && this.#claim(first, count)) {
      return () => this.#file.read(first * pageBytes + PAGE.body, size);
    }
    this.faults.push({ page, problem: "a large record's pages are missing" });
    return () => Buffer.alloc(0);
  }

  /** False if the pages do not exist, or belong to something else. */
  #claim(first: number, count: number): boolean {
    const last = first + count - 1;
    this.isTruncated ||= this.#isCutOff(last, this.meta);
    if (first < 2 || count < 1 || last >= this.#pages.length) return false;
    if (this.#pages.subarray(first, last + 1).includes(IN_USE)) return false;
    if (last > this.meta.lastPage) this.faults.push({ page: last, problem: "it lies past the last page" });
    if (this.#pages.subarray(first, last + 1).includes(FREE)) {
      if (this.#shunsFreePages) return false;
      this.#noteFreeInUse(first);
    }
    this.#pages.fill(IN_USE, first, last + 1);
    return true;
  }

  /** A sound file can be short too: pages that one commit took and freed again are never written. */
  #isCutOff(page: number, { lastPage }: Meta): boolean {
    return page >= this.#file.pageCount && page <= lastPage;
  }

  /** A count, and then pages. A negative number is the length of the stretch that begins at the next. */
  #checkFreeList(list: Buffer): void {
    const count = list.length >= 8 ? int64(list, 0) : -1;
    if (count < 0 || 8 * (count + 1) > list.length) {
      this.#noteFreeInUse(this.meta.free.root);
      return;
    }
    for (let at = 1; at <= count; at++) {
      const entry = int64(list, 8 * at);
      if (entry === 0 || (entry < 0 && at === count)) continue;
      const [first, length] = entry > 0 ? [entry, 1] : [int64(list, 8 * ++at), -entry];
      const isOutside = first < 2 || first + length - 1 > this.meta.lastPage;
      const pages = this.#pages.subarray(first, first + length);
      if (isOutside || pages.includes(IN_USE)) this.#noteFreeInUse(first);
      else if (pages.includes(UNSEEN)) pages.fill(FREE);
    }
  }

  #noteFreeInUse(page: number): void {
    this.faults.push({ page, problem: "the list of free pages is damaged" });
  }
}

function isOverflowing(node: Buffer): boolean {
  return (node.readUInt16LE(NODE.flags) & OVERFLOWING_NODE) !== 0;
}

/** The nodes that lie within the page. It is whole if they fill the end of it exactly. */
function nodesOf(page: Buffer, isBranch: boolean): { nodes: Node[]; isWhole: boolean } {
  const pointersEnd = Math.min(PAGE.body + page.readUInt16LE(PAGE.pointersBytes), page.length - 1);
  const nodesStart = PAGE.body + page.readUInt16LE(PAGE.nodesStart);
  const nodes: Node[] = [];
  let filledBytes = 0;
  let isWhole = pointersEnd % 2 === 0 && pointersEnd <= nodesStart;
  for (let pointer = PAGE.body; pointer < pointersEnd; pointer += 2) {
    const start = PAGE.body + page.readUInt16LE(pointer);
    const bytes = page.subarray(start);
    const size = bytes.length < NODE.key ? Number.POSITIVE_INFINITY : nodeBytes(bytes, isBranch);
    isWhole &&= size <= bytes.length && start >= nodesStart;
    if (size > bytes.length) continue;
    isWhole &&= isBranch || bytes.readUInt16LE(NODE.flags) <= OVERFLOWING_NODE;
    const dataStart = NODE.key + bytes.readUInt16LE(NODE.keyBytes);
    nodes.push({ key: bytes.toString("latin1", NODE.key, dataStart), bytes, dataStart });
    filledBytes += size + (size % 2);
  }
  return { nodes, isWhole: isWhole && nodes.length > 0 && nodesStart + filledBytes === page.length };
}

function nodeBytes(node: Buffer, isBranch: boolean): number {
  const dataStart = NODE.key + node.readUInt16LE(NODE.keyBytes);
  if (isBranch) return dataStart;
  return dataStart + (isOverflowing(node) ? OVERFLOW.end : node.readUInt32LE(0));
}

function areInOrder(keys: readonly Key[], { from, to }: Bounds): boolean {
  const isRising = keys.every((key, at) => (at === 0 ? key >= from : key > (keys[at - 1] as Key)));
  return isRising && (to === undefined || (keys.at(-1) ?? from) < to);
}
