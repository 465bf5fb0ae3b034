import { ByteWriter } from "../amqp/byte-writer.ts";
import { int64At } from "../amqp/cursor.ts";
import type { Key } from "../store/store.ts";
import type { Context } from "./context.ts";
import type { Entity } from "./entity.ts";
import type { Flushable } from "./storage/journal.ts";
import { keys, readDueKey } from "./storage/keys.ts";
import type { View } from "./storage/view.ts";

const IDS_PER_RECORD = 500;

/** Undefined when the entity keeps no history, or the message has no id. */
export function duplicateKey(
  entity: Entity,
  messageId: string | null,
  partitionKey: string | undefined,
): Key | undefined {
  if (entity.settings.duplicateWindowMs === 0 || messageId === null) return undefined;
  if (!entity.settings.isPartitioned) return keys.messageId(entity.id, messageId);
  return keys.messageId(entity.id, `${messageId.length}:${messageId}${partitionKey ?? ""}`);
}

/**
 * The message ids seen within each entity's window. Each is a record that holds when it is forgotten, and
 * a record in the index of due times lists those to delete.
 */
export class Duplicates implements Flushable {
  readonly #context: Context;
  /** By the length of the window, so that a commit adds few lists however many entities are busy. */
  #added = new Map<number, { keys: Key[]; untilMs: number }>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Records the id and returns true, unless it is a repeat. The view must have fetched the key. */
  admit(view: View, entity: Entity, key: Key, nowMs: number): boolean {
    const seen = view.latest(key);
    if (seen && int64At(seen, 0) > nowMs) return false;
    const windowMs = entity.settings.duplicateWindowMs;
    const untilMs = nowMs + windowMs;
    const value = new ByteWriter(8);
    value.int64(untilMs);
    this.#context.journal.put(key, value.view());

    if (this.#added.size === 0) this.#context.journal.change(this);
    const added = this.#added.get(windowMs) ?? { keys: [], untilMs };
    added.keys.push(key);
    added.untilMs = Math.max(added.untilMs, untilMs);
    this.#added.set(windowMs, added);
    return true;
  }

  flush(): void {
    const { journal, randomness, storage } = this.#context;
    for (const added of this.#added.values()) {
      for (let at = 0; at < added.keys.length; at += IDS_PER_RECORD) {
        const list = JSON.stringify(added.keys.slice(at, at + IDS_PER_RECORD));
        journal.put(keys.dueIds(added.untilMs, randomness.bytes(8).toString("hex")), Buffer.from(list));
      }
      storage.onDue(added.untilMs);
    }
    this.#added = new Map();
  }

  /** Deletes a due list, and those of its ids that have not been seen again since. */
  async forget(view: View, dueKey: Key, list: Buffer): Promise<void> {
    const { journal, clock } = this.#context;
    const idKeys: Key[] = JSON.parse(list.toString());
    await view.fetch(idKeys);
    // The clock was set back meanwhile. Without their list, these ids would never be deleted.
    if (readDueKey(dueKey).timeMs > clock.now()) return;
    for (const key of idKeys) {
      const seen = view.latest(key);
      if (seen && int64At(seen, 0) <= clock.now()) journal.delete(key);
    }
    journal.delete(dueKey);
  }
}
