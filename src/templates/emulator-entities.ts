/** What Microsoft's emulator serves when it is given no file. Samples and harnesses rely on these names. */

import type { Tier } from "../resources/descriptions.ts";
import { type DeclaredNamespace, readEmulatorConfig } from "./emulator-config.ts";

const SUBSCRIPTIONS = [
  {
    name: "subscription.1",
    rules: [{ name: "app-prop-filter-1", correlationFilter: { contentType: "application/json" } }],
  },
  {
    name: "subscription.2",
    rules: [{ name: "user-prop-filter-1", correlationFilter: { properties: { prop1: "value1" } } }],
  },
  { name: "subscription.3" },
  {
    name: "subscription.4",
    rules: [
      {
        name: "sql-filter-1",
        sqlFilter: { sqlExpression: "sys.MessageId = '123456' AND userProp1 = 'value1'" },
        action: { sqlExpression: "SET sys.To = 'Entity'" },
      },
    ],
  },
];

export function emulatorNamespaces(tier: Tier): DeclaredNamespace[] {
  const topics = tier === "Basic" ? [] : [{ name: "topic.1", subscriptions: SUBSCRIPTIONS }];
  const namespaces = [{ name: "sbemulatorns", queues: [{ name: "queue.1" }], topics }];
  return readEmulatorConfig({ userConfig: { namespaces } }, tier, true);
}
