/** A client must be able to trust one file, whichever node a balancer gives it. So the first node's authority holds. */

import type { AuthorityFiles } from "../../../auth/certificates/authority.ts";
import { openRecord } from "../../../store/checksum.ts";
import { encodeJson } from "../../../store/json-records.ts";
import { openPostgresStore } from "../../../store/postgres/postgres-store.ts";
import { REGISTRY_KEYSPACE_ID } from "../../registry.ts";

/** It needs no lease, since it replaces nothing. */
const PUT_IF_ABSENT =
  "INSERT INTO busway.records (keyspace, key, value) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";

/** It has a connection of its own, since the certificates are needed before the node can join. */
export async function agreeOnAuthority(
  databaseUrl: string,
  hostsId: string,
  offered: AuthorityFiles,
): Promise<AuthorityFiles> {
  const key = `authority/${hostsId}`;
  const record = encodeJson(key, offered);
  const store = await openPostgresStore(databaseUrl);
  try {
    await store.query(PUT_IF_ABSENT, [REGISTRY_KEYSPACE_ID, Buffer.from(key), record]);
    const [agreed = record] = await (await store.open(REGISTRY_KEYSPACE_ID)).get([key]);
    return JSON.parse(openRecord(key, agreed).toString());
  } finally {
    await store.close();
  }
}
