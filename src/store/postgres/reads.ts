/** Each read is one statement, and so sees whole commits only. */

import type { Key, KeyRange, StoredRecord } from "../store.ts";
import type { Connections } from "./connections.ts";

interface Row {
  readonly key: Buffer;
  readonly value: Buffer;
}

const GET = {
  name: "get",
  text: `
    SELECT (SELECT value FROM busway.records WHERE keyspace = $1 AND key = wanted)
    FROM unnest($2::bytea[]) WITH ORDINALITY AS keys (wanted, place) ORDER BY place`,
};

const WITHIN = "SELECT key, value FROM busway.records WHERE keyspace = $1 AND key >= $2 AND key < $3";
const RISING = { name: "rising", text: `${WITHIN} ORDER BY key LIMIT $4` };
const FALLING = { name: "falling", text: `${WITHIN} ORDER BY key DESC LIMIT $4` };

function bytesOf(key: Key): Buffer {
  return Buffer.from(key, "latin1");
}

export async function readKeys(
  connections: Pick<Connections, "query">,
  keyspaceId: number,
  keys: readonly Key[],
): Promise<(Buffer | undefined)[]> {
  if (keys.length === 0) return [];
  const rows = await connections.query<{ value: Buffer | null }>(GET, [keyspaceId, keys.map(bytesOf)]);
  return rows.map(({ value }) => value ?? undefined);
}

export async function readRange(
  connections: Pick<Connections, "query">,
  keyspaceId: number,
  { from, to, limit, reverse }: KeyRange,
): Promise<StoredRecord[]> {
  const values = [keyspaceId, bytesOf(from), bytesOf(to), Math.min(limit, Number.MAX_SAFE_INTEGER)];
  const rows = await connections.query<Row>(reverse ? FALLING : RISING, values);
  return rows.map(({ key, value }) => ({ key: key.toString("latin1"), value }));
}
