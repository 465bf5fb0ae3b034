/** Calls on a namespace's running parts, for `atOwner`. */

import type { NewSetting } from "../../autoscale/contract.ts";
import type { MetricQuery } from "../../metrics/query.ts";
import type { EntityDeclaration } from "../../resources/descriptions.ts";
import type { HybridConnectionDescription } from "../../resources/hybrid-connection.ts";
import type { ManagedNamespace } from "./contract.ts";

export const queryMetrics = ({ metrics }: ManagedNamespace, query: MetricQuery) => metrics.query(query);

export const forecastOf = ({ autoscale }: ManagedNamespace) => autoscale.forecast();

export const putSetting = ({ autoscale }: ManagedNamespace, setting: NewSetting) => autoscale.put(setting);

export const deleteSetting = ({ autoscale }: ManagedNamespace) => autoscale.delete();

export const putHybridConnections = (
  { hybridConnections }: ManagedNamespace,
  descriptions: readonly HybridConnectionDescription[],
) => hybridConnections.put(descriptions);

export const applyEntities = ({ broker }: ManagedNamespace, entities: readonly EntityDeclaration[]) =>
  broker.admin.apply(entities);
