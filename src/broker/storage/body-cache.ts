import { setImmediate as nextTurn } from "node:timers/promises";
import { damagedRecord } from "../../store/checksum.ts";
import type { Key } from "../../store/store.ts";
import type { Block } from "./block.ts";
import { BlockContent } from "./block-format.ts";
import type { Journal } from "./journal.ts";
import { keys } from "./keys.ts";

/** What a cached block costs beyond its bytes, so that tiny ones are bounded too. */
const BLOCK_OVERHEAD_BYTES = 512;

export interface CacheBudget {
  /** Read anew for each trim. */
  readonly cacheBytesMax: number;
}

/** The blocks whose bytes are in memory. It is bounded, so a backlog costs disk and not memory. */
export class BodyCache {
  readonly #journal: Journal;
  readonly #budget: CacheBudget;
  /** Oldest first. */
  readonly #cached = new Set<Block>();
  readonly #loading = new Map<Block, Promise<void>>();
  #bytes = 0;

  constructor(journal: Journal, budget: CacheBudget) {
    this.#journal = journal;
    this.#budget = budget;
  }

  get bytes(): number {
    return this.#bytes;
  }

  set(block: Block, content: BlockContent): void {
    this.drop(block);
    block.content = content;
    this.#cached.add(block);
    this.#bytes += content.size + BLOCK_OVERHEAD_BYTES;
  }

  drop(block: Block): void {
    if (!block.content) return;
    this.#bytes -= block.content.size + BLOCK_OVERHEAD_BYTES;
    this.#cached.delete(block);
    block.content = undefined;
  }

  /** Runs in a turn of its own, so whoever has just loaded a block gets to use it. */
  trim(): void {
    const { cacheBytesMax } = this.#budget;
    if (this.#bytes <= cacheBytesMax) return;
    // A large message goes first: it would otherwise push out everyone else's blocks.
    const blocks = [...this.#cached];
    for (const block of [...blocks.filter(({ chunkCount }) => chunkCount > 0), ...blocks]) {
      if (this.#bytes <= cacheBytesMax * 0.9) return;
      if (block.uncommittedCount === 0) this.drop(block);
    }
  }

  /** Afterwards, and until the turn ends, each block that is still in use has its content. */
  async load(blocks: Iterable<Block>): Promise<void> {
    const wanted = [...new Set(blocks)];
    const held = new Map<Block, BlockContent>();
    const isLacking = (block: Block) => !held.has(block) && block.liveCount > 0;
    const hold = (block: Block) => {
      if (block.content) held.set(block, block.content);
    };
    wanted.forEach(hold);
    for (let lacking = wanted.filter(isLacking); lacking.length > 0; lacking = lacking.filter(isLacking)) {
      this.#startLoading(lacking.filter((block) => !this.#loading.has(block)));
      await Promise.all(lacking.map((block) => this.#loading.get(block)?.then(() => hold(block))));
    }
    for (const [block, content] of held) {
      if (!block.content && block.liveCount > 0) this.set(block, content);
    }
  }

  #startLoading(blocks: readonly Block[]): void {
    if (blocks.length === 0) return;
    const records = this.#read(blocks.map((block) => keys.block(block.id)));
    for (const [at, block] of blocks.entries()) {
      const loading = records.then((found) => this.#finishLoading(block, found[at]));
      this.#loading.set(
        block,
        loading.finally(() => this.#loading.delete(block)),
      );
    }
  }

  async #finishLoading(block: Block, record: Buffer | undefined): Promise<void> {
    const chunks: Buffer[] = [];
    while (chunks.length < block.chunkCount) {
      // A turn for each chunk, so that other clients are served meanwhile.
      await nextTurn();
      const [chunk] = await this.#read([keys.chunk(block.id, chunks.length)]);
      if (!chunk) break;
      chunks.push(chunk);
    }
    if (block.liveCount === 0 || block.content) return;
    if (!record || chunks.length < block.chunkCount) throw damagedRecord(keys.block(block.id));
    this.set(block, new BlockContent(record, chunks));
  }

  #read(recordKeys: readonly Key[]): Promise<(Buffer | undefined)[]> {
    return this.#journal.read((view) => view.get(recordKeys));
  }
}
