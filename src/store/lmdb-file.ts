/**
 * Reads a data file without LMDB, which trusts its pages: it takes an empty file for an empty store, and the
 * system kills it when a damaged page leads past the end of the file.
 *
 * The offsets are those of MDB_page, MDB_meta, MDB_db and MDB_node in mdb.c, on 64-bit little-endian.
 */

import { closeSync, fstatSync, openSync, readSync } from "node:fs";

export const PAGE = { number: 0, transaction: 8, flags: 18, pointersBytes: 20, nodesStart: 22, body: 24 };
export const PageKind = { branch: 0x01, leaf: 0x02, overflow: 0x04, meta: 0x08 };
export const NO_PAGE = -1;
/** Each key begins with the number of its keyspace. */
export const PREFIX_BYTES = 4;

const META = { magic: 24, pageBytes: 48, free: 48, main: 96, lastPage: 144, transaction: 152 };
const META_BYTES = 160;
const TREE = { flags: 4, depth: 6, branchPages: 8, leafPages: 16, entries: 32, root: 40 };
/** From the magic number to the map's address, and the page size with the environment's flags. */
const SAME_IN_BOTH = [
  [24, 40],
  [48, 54],
] as const;
/** A sound file lacks only pages that one commit took and freed again, which are far fewer. */
const UNWRITTEN_PAGES_MAX = 2 ** 20;
const MAGIC = 0xbeefc0de;
const PAGE_SIZES = [4096, 8192, 16_384, 32_768, 65_536];

export interface Tree {
  readonly flags: number;
  readonly depth: number;
  readonly pageCount: number;
  readonly entryCount: number;
  readonly root: number;
}

/** One of the two headers. The one with the higher transaction is the present. */
export interface Meta {
  readonly transaction: number;
  readonly lastPage: number;
  readonly free: Tree;
  readonly main: Tree;
  /** Its fixed fields are as they must be. */
  readonly isWellFormed: boolean;
}

export function int64(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigInt64LE(offset));
}

function treeAt(bytes: Buffer, start: number): Tree {
  return {
    flags: bytes.readUInt16LE(start + TREE.flags),
    depth: bytes.readUInt16LE(start + TREE.depth),
    pageCount: int64(bytes, start + TREE.branchPages) + int64(bytes, start + TREE.leafPages),
    entryCount: int64(bytes, start + TREE.entries),
    root: int64(bytes, start + TREE.root),
  };
}

export class LmdbFile {
  readonly bytes: number;
  readonly pageBytes: number;
  readonly pageCount: number;
  readonly metas: readonly [Meta, Meta];
  /** False if neither header is LMDB's. */
  readonly isDatabase: boolean;
  readonly #file: number;

  constructor(path: string) {
    this.#file = openSync(path, "r");
    this.bytes = fstatSync(this.#file).size;
    const hasMagic = (position: number) => this.read(position + META.magic, 4).readUInt32LE() === MAGIC;
    const stated = this.read(META.pageBytes, 4).readUInt32LE();
    this.pageBytes = PAGE_SIZES.find(hasMagic) ?? (PAGE_SIZES.includes(stated) ? stated : 4096);
    this.pageCount = Math.floor(this.bytes / this.pageBytes);
    this.isDatabase = hasMagic(0) || hasMagic(this.pageBytes);
    const [first, second] = [this.read(0, META_BYTES), this.read(this.pageBytes, META_BYTES)];
    const areAlike = SAME_IN_BOTH.every(
      ([start, end]) => first.compare(second, start, end, start, end) === 0,
    );
    this.metas = [this.#meta(first, areAlike), this.#meta(second, areAlike)];
  }

  /** What lies past the end, or cannot be read, comes as zeros, which no check accepts. */
  read(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    try {
      if (position >= 0 && position < this.bytes) readSync(this.#file, bytes, 0, length, position);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EIO") throw error;
    }
    return bytes;
  }

  /** The last commit that wrote one of the header's roots: a second witness to the header's own number. */
  writtenBy({ free, main }: Meta): number {
    const transactionOf = ({ root }: Tree) => {
      const header = this.read(root * this.pageBytes, PAGE.body);
      return int64(header, PAGE.number) === root ? int64(header, PAGE.transaction) : 0;
    };
    return Math.max(transactionOf(free), transactionOf(main));
  }

  close(): void {
    closeSync(this.#file);
  }

  #meta(bytes: Buffer, areAlike: boolean): Meta {
    const main = treeAt(bytes, META.main);
    return {
      transaction: int64(bytes, META.transaction),
      lastPage: int64(bytes, META.lastPage),
      free: treeAt(bytes, META.free),
      main,
      isWellFormed:
        areAlike &&
        int64(bytes, META.lastPage) >= 1 &&
        int64(bytes, META.lastPage) < this.pageCount + UNWRITTEN_PAGES_MAX &&
        bytes.readUInt16LE(PAGE.flags) === PageKind.meta &&
        bytes.readUInt32LE(META.magic) === MAGIC &&
        bytes.readUInt32LE(META.pageBytes) === this.pageBytes &&
        main.flags === 0,
    };
  }
}
