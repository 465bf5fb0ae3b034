/** Feeds a namespace's plan and connections into its metrics. */

import type { ServedNamespace } from "../api/served-namespace.ts";
import { recordPlan } from "../capacity/usage/plan.ts";

export function meterNamespace(namespace: ServedNamespace): void {
  const { metrics, quotas, connections } = namespace;
  const notePlan = () => recordPlan(metrics, namespace.description, quotas.serverPreset);
  notePlan();
  quotas.watch(notePlan);

  metrics.set("ActiveConnections", connections.size);
  connections.watch((change) => {
    metrics.add(change > 0 ? "ConnectionsOpened" : "ConnectionsClosed", 1);
    metrics.set("ActiveConnections", connections.size);
  });
}
