import { Encoder } from "../../amqp/encoder.ts";
import { NO_CHUNKS, type Payload } from "../../amqp/payload.ts";
import type { IncomingMessage } from "../../message/incoming-message.ts";
import { writeStored } from "../../message/stored-message.ts";
import { CHECKSUM_BYTES } from "../../store/checksum.ts";
import type { Background } from "../background.ts";
import type { Randomness } from "../randomness.ts";
import { Block, type BlockOwner, deleteChunks } from "./block.ts";
import { BlockContent, writeEnds } from "./block-format.ts";
import { BodyCache, type CacheBudget } from "./body-cache.ts";
import type { Journal } from "./journal.ts";
import { after, keys, lastNumberOf } from "./keys.ts";
import { Pool } from "./pool.ts";
import type { View } from "./view.ts";

const BLOCK_BYTES_MAX = 256 * 1024;
const BLOCK_SLOTS_MAX = 2048;

/** Where a message's bytes are stored. */
export interface BodyPlace {
  readonly block: Block;
  readonly slot: number;
}

/** Packs the bodies of one commit into blocks, and gives large ones their chunks. */
export class Bodies implements BlockOwner {
  readonly journal: Journal;
  readonly pool: Pool<number, Block>;
  readonly cache: BodyCache;
  readonly #background: Background;
  readonly #writeNewId: (encoder: Encoder) => void;
  /** The bytes of the open block. */
  readonly #encoder = new Encoder();
  #ends: number[] = [];
  #open: Block | undefined;
  #nextBlockId = 1;
  /** The block reserved for each large message whose chunks have been written ahead. */
  readonly #staged = new Map<IncomingMessage, number>();

  constructor(journal: Journal, background: Background, randomness: Randomness, budget: CacheBudget) {
    this.journal = journal;
    this.pool = new Pool(journal, 0);
    this.cache = new BodyCache(journal, budget);
    this.#background = background;
    this.#writeNewId = (encoder) => randomness.writeMessageId(encoder);
  }

  /** Finds the next block's number, and deletes the chunks of sends that a crash cut short. */
  async recover(view: View): Promise<void> {
    const last = await view.range({ from: keys.usages, to: after(keys.usages), limit: 1, reverse: true });
    const stagings = await view.all(keys.stagings);
    for (const { key, value } of stagings) this.#deleteStaged(lastNumberOf(key), value.readUInt32BE());
    for (const { key } of [...last, ...stagings]) {
      this.#nextBlockId = Math.max(this.#nextBlockId, lastNumberOf(key) + 1);
    }
  }

  /** Writes a large message's chunks, one a commit, so that no commit holds up other clients for long. */
  async stage(message: IncomingMessage): Promise<void> {
    const { chunks } = message.payload;
    const blockId = this.#nextBlockId++;
    this.#staged.set(message, blockId);
    const chunkCount = Buffer.alloc(4);
    chunkCount.writeUInt32BE(chunks.length);
    this.journal.put(keys.staging(blockId), chunkCount);
    for (const [position, chunk] of chunks.entries()) {
      // The check that publishes it will ask for its whole size again.
      this.journal.checkRoom(message.size * (2 - position / chunks.length));
      this.journal.put(keys.chunk(blockId, position), chunk);
      await this.journal.committed();
    }
  }

  /** Deletes the chunks of a staged message that was not stored after all. */
  unstage(message: IncomingMessage): void {
    const blockId = this.#staged.get(message);
    if (blockId === undefined) return;
    this.#staged.delete(message);
    this.#deleteStaged(blockId, message.payload.chunks.length);
  }

  /** A large message must have been staged. */
  store(message: IncomingMessage): BodyPlace {
    const isLarge = message.payload.chunks.length > 0;
    const isFull =
      this.#encoder.length + message.size > BLOCK_BYTES_MAX || this.#ends.length === BLOCK_SLOTS_MAX;
    if (this.#open && (isLarge || isFull)) this.seal(this.#open);
    const block = this.#open ?? this.#openBlock(isLarge ? this.#publishStaged(message) : this.#nextBlockId++);
    writeStored(this.#encoder, message, this.#writeNewId);
    this.#ends.push(this.#encoder.length);
    const slot = block.addSlot(message.size);
    if (isLarge) {
      block.chunkCount = message.payload.chunks.length;
      this.seal(block, message.payload.chunks);
    }
    return { block, slot };
  }

  /** Undefined if its block is not in memory. An open block's bytes are valid until the next `store`. */
  find({ block, slot }: BodyPlace): Payload | undefined {
    if (block !== this.#open) return block.content?.message(slot);
    const [start = 0, end = 0] = [this.#ends[slot - 1], this.#ends[slot]];
    return { bytes: this.#encoder.view(), start, end, chunks: NO_CHUNKS };
  }

  seal(block: Block, chunks = NO_CHUNKS): void {
    if (block !== this.#open) return;
    writeEnds(this.#encoder, this.#ends);
    this.#write(block, this.#encoder.view(), chunks);
    this.#encoder.length = 0;
    this.#ends = [];
    this.#open = undefined;
  }

  /** So that a few stuck messages cannot pin the disk. */
  repack(block: Block): void {
    if (block.content) {
      this.#write(block, block.content.repacked(block.referenceCounts), NO_CHUNKS);
      block.storedBytes = block.liveBytes;
      return;
    }
    this.pool.pin(block);
    this.#background.run(async () => {
      try {
        await this.cache.load([block]);
        if (block.isSparse) block.change();
      } finally {
        this.pool.unpin(block);
      }
    });
  }

  dropContent(block: Block): void {
    this.cache.drop(block);
  }

  #openBlock(blockId: number): Block {
    this.#open = new Block(this, blockId);
    this.pool.add(this.#open);
    return this.#open;
  }

  #write(block: Block, bytes: Buffer, chunks: readonly Buffer[]): void {
    const record = this.journal.put(keys.block(block.id), bytes);
    this.cache.set(block, new BlockContent(record.subarray(0, -CHECKSUM_BYTES), chunks));
  }

  #publishStaged(message: IncomingMessage): number {
    const blockId = this.#staged.get(message);
    if (blockId === undefined) throw new Error("A large message was stored without being staged.");
    this.#staged.delete(message);
    this.journal.delete(keys.staging(blockId));
    return blockId;
  }

  #deleteStaged(blockId: number, chunkCount: number): void {
    deleteChunks(this.journal, blockId, chunkCount);
    this.journal.delete(keys.staging(blockId));
  }
}
