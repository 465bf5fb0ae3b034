/**
 * A backup is a header, the records, an end mark, and a SHA-256 of all that. The header gives the version of this
 * layout and that of the records. A record is its keyspace, the sizes of its key and its value, and those two.
 */

import { createHash } from "node:crypto";
import { MIB } from "../../bytes.ts";
import { backupErrors } from "../../errors/backup.ts";
import { FORMAT_VERSION } from "../data-folder.ts";
import { KEY_BYTES_MAX } from "../keys.ts";
import type { Snapshot, SnapshotRecord } from "../store.ts";

const MAGIC = Buffer.from("Busway backup\n");
const LAYOUT_VERSION = 1;
const HEADER = Buffer.concat([MAGIC, Buffer.of(LAYOUT_VERSION, FORMAT_VERSION)]);
const HEAD_BYTES = 10;
const END_MARK = Buffer.alloc(HEAD_BYTES, 0xff);
const DIGEST_BYTES = 32;
/** Far above any record, so that a damaged size cannot take all the memory. */
const VALUE_BYTES_MAX = 256 * MIB;
const BATCH_BYTES = 4 * MIB;
const BATCH_RECORDS = 4096;

export async function* encodeBackup(snapshot: Snapshot): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  // It goes with the first records, so that a store that cannot be read fails before any byte is sent.
  let header = [HEADER];
  for await (const records of snapshot) {
    const chunk = Buffer.concat([...header, ...records.flatMap(encodeRecord)]);
    header = [];
    hash.update(chunk);
    yield chunk;
  }
  const end = Buffer.concat([...header, END_MARK]);
  yield Buffer.concat([end, hash.update(end).digest()]);
}

function encodeRecord({ keyspaceId, key, value }: SnapshotRecord): Buffer[] {
  const head = Buffer.allocUnsafe(HEAD_BYTES + key.length);
  head.writeUInt32BE(keyspaceId, 0);
  head.writeUInt16BE(key.length, 4);
  head.writeUInt32BE(value.length, 6);
  head.write(key, HEAD_BYTES, "latin1");
  return [head, value];
}

/** Damage may show only at the end, so nothing that it yields may be relied on until it has returned. */
export async function* decodeBackup(chunks: AsyncIterable<Buffer>): Snapshot {
  const input = new HashedInput(chunks);
  await checkHeader(input);
  let batch: SnapshotRecord[] = [];
  let batchBytes = 0;
  for (let head = await input.take(HEAD_BYTES); !head.equals(END_MARK); head = await input.take(HEAD_BYTES)) {
    const keyBytes = head.readUInt16BE(4);
    const valueBytes = head.readUInt32BE(6);
    if (keyBytes > KEY_BYTES_MAX || valueBytes > VALUE_BYTES_MAX) throw backupErrors.damaged();
    const body = await input.take(keyBytes + valueBytes);
    const key = body.toString("latin1", 0, keyBytes);
    batch.push({ keyspaceId: head.readUInt32BE(0), key, value: body.subarray(keyBytes) });
    batchBytes += body.length;
    if (batchBytes < BATCH_BYTES && batch.length < BATCH_RECORDS) continue;
    yield batch;
    batch = [];
    batchBytes = 0;
  }
  const digest = input.digest();
  if (!digest.equals(await input.take(DIGEST_BYTES)) || (await input.has(1))) throw backupErrors.damaged();
  yield batch;
}

async function checkHeader(input: HashedInput): Promise<void> {
  const isBackup = (await input.has(MAGIC.length)) && MAGIC.equals(await input.take(MAGIC.length));
  if (!isBackup) throw backupErrors.notBackup();
  const found = (await input.take(HEADER.length - MAGIC.length)).join(".");
  const known = HEADER.subarray(MAGIC.length).join(".");
  if (found !== known) throw backupErrors.otherFormat(found, known);
}

/** Hands a stream out in pieces of the sizes asked for, and hashes what it has handed out. */
class HashedInput {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #hash = createHash("sha256");
  #buffered: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  async has(bytes: number): Promise<boolean> {
    const parts = [this.#buffered];
    let length = this.#buffered.length;
    while (length < bytes) {
      const next = await this.#chunks.next();
      if (next.done) break;
      parts.push(next.value);
      length += next.value.length;
    }
    if (parts.length > 1) this.#buffered = Buffer.concat(parts);
    return length >= bytes;
  }

  async take(bytes: number): Promise<Buffer> {
    if (!(await this.has(bytes))) throw backupErrors.cut();
    const taken = this.#buffered.subarray(0, bytes);
    this.#buffered = this.#buffered.subarray(bytes);
    this.#hash.update(taken);
    return taken;
  }

  digest(): Buffer {
    return this.#hash.copy().digest();
  }
}
