import { ByteWriter } from "../../amqp/byte-writer.ts";
import { Cursor } from "../../amqp/cursor.ts";
import type { BlockContent } from "./block-format.ts";
import type { Flushable, Journal } from "./journal.ts";
import { keys } from "./keys.ts";
import type { Pool, Pooled } from "./pool.ts";

/** A block is repacked when no more than this share of it is in use, and that frees a page or more. */
const SPARSE_SHARE = 1 / 4;
const REPACK_GAIN_BYTES_MIN = 4096;
/** A reference count is one byte, or this byte and then a uint32. */
const WIDE_COUNT = 0xff;

export interface BlockOwner {
  readonly journal: Journal;
  readonly pool: Pool<number, Block>;
  /** Writes the block's bytes if they have not been written yet. */
  seal(block: Block): void;
  repack(block: Block): void;
  dropContent(block: Block): void;
}

/** Message bodies that arrived together, and how many entries still point at each. */
export class Block implements Pooled<number>, Flushable {
  readonly id: number;
  readonly weight = 0;
  pinCount = 0;
  usedAtTick = 0;
  readonly referenceCounts: number[] = [];
  chunkCount = 0;
  /** The sizes of the messages in the stored record, and of those among them that are in use. */
  storedBytes = 0;
  liveBytes = 0;
  liveCount = 0;
  /** Set while the bytes are in the cache. */
  content: BlockContent | undefined = undefined;
  /** Its bytes must stay in memory while this is above zero, since the store may not have them yet. */
  uncommittedCount = 0;
  readonly #owner: BlockOwner;
  #isChanged = false;

  constructor(owner: BlockOwner, id: number) {
    this.#owner = owner;
    this.id = id;
  }

  static decode(owner: BlockOwner, id: number, usage: Buffer): Block {
    const block = new Block(owner, id);
    const cursor = new Cursor(usage);
    block.chunkCount = cursor.uint32();
    block.storedBytes = cursor.uint32();
    block.liveBytes = cursor.uint32();
    while (!cursor.atEnd) {
      const narrow = cursor.byte();
      block.referenceCounts.push(narrow === WIDE_COUNT ? cursor.uint32() : narrow);
      if (narrow > 0) block.liveCount++;
    }
    return block;
  }

  get isSparse(): boolean {
    const gainBytes = this.storedBytes - this.liveBytes;
    return (
      this.liveCount > 0 &&
      this.liveBytes <= this.storedBytes * SPARSE_SHARE &&
      gainBytes >= REPACK_GAIN_BYTES_MIN
    );
  }

  addSlot(size: number): number {
    this.storedBytes += size;
    this.change();
    return this.referenceCounts.push(0) - 1;
  }

  retain(slot: number, size: number): void {
    const count = this.referenceCounts[slot] as number;
    this.referenceCounts[slot] = count + 1;
    if (count === 0) {
      this.liveBytes += size;
      this.liveCount++;
    }
    this.change();
  }

  release(slot: number, size: number): void {
    const count = this.referenceCounts[slot] as number;
    this.referenceCounts[slot] = count - 1;
    if (count === 1) {
      this.liveBytes -= size;
      this.liveCount--;
    }
    this.change();
  }

  change(): void {
    if (this.#isChanged) return;
    this.#isChanged = true;
    this.uncommittedCount++;
    this.#owner.pool.pin(this);
    this.#owner.journal.change(this);
  }

  flush(): void {
    const owner = this.#owner;
    owner.seal(this);
    if (this.isSparse) owner.repack(this);
    this.#isChanged = false;
    if (this.liveCount > 0) {
      owner.journal.put(keys.usage(this.id), this.#encodeUsage());
      return;
    }
    owner.journal.delete(keys.usage(this.id));
    owner.journal.delete(keys.block(this.id));
    deleteChunks(owner.journal, this.id, this.chunkCount);
    owner.dropContent(this);
  }

  committed(): void {
    this.uncommittedCount--;
    this.#owner.pool.unpin(this);
  }

  onEvicted(): void {
    this.#owner.dropContent(this);
  }

  #encodeUsage(): Buffer {
    const writer = new ByteWriter(12 + this.referenceCounts.length);
    writer.uint32(this.chunkCount);
    writer.uint32(this.storedBytes);
    writer.uint32(this.liveBytes);
    for (const count of this.referenceCounts) {
      writer.byte(Math.min(count, WIDE_COUNT));
      if (count >= WIDE_COUNT) writer.uint32(count);
    }
    return writer.view();
  }
}

export function deleteChunks(journal: Journal, blockId: number, chunkCount: number): void {
  for (let position = 0; position < chunkCount; position++) journal.delete(keys.chunk(blockId, position));
}
