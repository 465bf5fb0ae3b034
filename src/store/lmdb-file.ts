/**
 * Finds the damage to a data file that LMDB does not report: it takes an empty file for an empty store,
 * and the system kills a process that touches a mapped page past the end of the file.
 *
 * The offsets are those of MDB_page, MDB_meta, MDB_node and MDB_ovpage in mdb.c, on 64-bit little-endian.
 */

import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const PAGE = { flags: 18, pointersBytes: 20, pointers: 24 };
const META = {
  magic: 24,
  pageBytes: 48,
  freeRoot: 88,
  mainRoot: 136,
  lastPage: 144,
  transaction: 152,
  end: 160,
};
const NODE = { flags: 4, keyBytes: 6, key: 8 };
const OVERFLOW = { firstPage: 0, pageCount: 16 };

const MAGIC = 0xbeefc0de;
const BRANCH_PAGE = 0x01;
const OVERFLOWING_NODE = 0x01;
const NO_PAGE = -1;

export type FileDamage = "empty" | "truncated" | "not a Busway database";

export function findDamage(path: string): FileDamage | undefined {
  const file = openSync(path, "r");
  try {
    return inspect(file);
  } finally {
    closeSync(file);
  }
}

function inspect(file: number): FileDamage | undefined {
  const fileBytes = fstatSync(file).size;
  if (fileBytes === 0) return "empty";

  const first = read(file, 0, META.end);
  if (first.readUInt32LE(META.magic) !== MAGIC) return "not a Busway database";
  const pageBytes = first.readUInt32LE(META.pageBytes);
  const pageCount = Math.floor(fileBytes / pageBytes);
  if (pageCount < 2) return "truncated";
  const second = read(file, pageBytes, META.end);
  if (second.readUInt32LE(META.magic) !== MAGIC) return "not a Busway database";

  const meta = int64(second, META.transaction) > int64(first, META.transaction) ? second : first;
  if (int64(meta, META.lastPage) < pageCount) return undefined;
  // A sound file can be short too: pages that one transaction took and freed again are never written.
  const roots = [int64(meta, META.freeRoot), int64(meta, META.mainRoot)].filter((root) => root !== NO_PAGE);
  return holdsTrees(file, roots, pageBytes, pageCount) ? undefined : "truncated";
}

function holdsTrees(file: number, roots: number[], pageBytes: number, pageCount: number): boolean {
  // A set is also iterated over what is added meanwhile, and it ends a cycle among damaged pages.
  const pages = new Set(roots);
  for (const pageNumber of pages) {
    if (pageNumber >= pageCount) return false;
    const page = read(file, pageNumber * pageBytes, pageBytes);
    const isBranch = page.readUInt16LE(PAGE.flags) & BRANCH_PAGE;
    for (const node of nodesOf(page)) {
      if (isBranch) pages.add(node.readUIntLE(0, 6));
      else if (overflowEnd(node) > pageCount) return false;
    }
  }
  return true;
}

function* nodesOf(page: Buffer): Generator<Buffer> {
  const end = PAGE.pointers + page.readUInt16LE(PAGE.pointersBytes);
  for (let pointer = PAGE.pointers; pointer < end; pointer += 2) {
    yield page.subarray(PAGE.pointers + page.readUInt16LE(pointer));
  }
}

/** The page after a leaf node's value, or 0 if the value lies in the leaf itself. */
function overflowEnd(node: Buffer): number {
  if (!(node.readUInt16LE(NODE.flags) & OVERFLOWING_NODE)) return 0;
  const overflow = node.subarray(NODE.key + node.readUInt16LE(NODE.keyBytes));
  return int64(overflow, OVERFLOW.firstPage) + int64(overflow, OVERFLOW.pageCount);
}

function read(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(file, bytes, 0, length, position);
  return bytes;
}

function int64(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigInt64LE(offset));
}
