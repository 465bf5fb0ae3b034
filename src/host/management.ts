/** Resource Manager over the host's namespaces. It loads with the first request that needs it. */

import { groupOf } from "../resources/placement.ts";
import { JsonRecords } from "../store/json-records.ts";
import { Management } from "../templates/management/management.ts";
import { estateOf } from "./estate.ts";
import type { Site } from "./http/site.ts";

export function managementOf({ namespaces, addresses, keyspace, settings: { log } }: Site): Management {
  const defaultNamespace = addresses.namespaceAt(undefined, "localhost");
  return new Management({
    estate: estateOf(namespaces, addresses),
    records: new JsonRecords(keyspace, (err) =>
      log.error({ err }, "A record of Resource Manager's is damaged."),
    ),
    clock: defaultNamespace.metrics.clock,
    defaultNamespaceGroup: () => groupOf(defaultNamespace.description),
  });
}
