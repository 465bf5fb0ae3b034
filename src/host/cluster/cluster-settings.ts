/** What the operator decides about a node. It is read at every start, so it loads nothing of the cluster. */

import { clusterErrors } from "../../errors/cluster.ts";
import { startErrors } from "../../errors/host.ts";
import { ANY_PORT } from "../ports.ts";

export interface ClusterOptions {
  /** A PostgreSQL URL. All that are given the same database form a cluster. */
  readonly postgres?: string;
  /** What the cluster calls this node: the machine's name and the first port, if left out. */
  readonly nodeName?: string;
  /** The host, and perhaps the port, at which the other nodes reach this one. */
  readonly nodeAddress?: string;
}

export const CLUSTER_OPTIONS = ["postgres", "nodeName", "nodeAddress"] satisfies (keyof ClusterOptions)[];

export interface ClusterSettings {
  readonly url: string;
  readonly nodeName: string | undefined;
  /** As a URL writes it. */
  readonly nodeHost: string | undefined;
  readonly nodePort: number;
}

export function readClusterSettings(
  options: ClusterOptions & { data?: string; clock?: string; faults?: boolean; trace?: boolean },
): ClusterSettings | undefined {
  const { postgres, nodeName, nodeAddress } = options;
  if (postgres === undefined) {
    if (nodeName !== undefined) throw startErrors.needsOption("--node-name", "--postgres");
    if (nodeAddress !== undefined) throw startErrors.needsOption("--node-address", "--postgres");
    return undefined;
  }
  // An unset variable in a script must not start a broker of its own beside the cluster.
  if (postgres.trim() === "") throw startErrors.emptyOption("--postgres");
  if (options.data !== undefined) throw clusterErrors.twoStores();
  if (options.clock === "manual") throw clusterErrors.notInCluster("--clock manual");
  if (options.faults) throw clusterErrors.notInCluster("--faults");
  if (options.trace) throw clusterErrors.notInCluster("--trace");
  if (nodeName !== undefined && !/^[\w.:-]{1,128}$/.test(nodeName)) throw clusterErrors.badNodeName(nodeName);
  return { url: postgres.trim(), nodeName, ...readNodeAddress(nodeAddress) };
}

function readNodeAddress(text: string | undefined) {
  if (text === undefined) return { nodeHost: undefined, nodePort: ANY_PORT };
  // Kubernetes gives a pod's IPv6 address without brackets.
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text.trim());
  const link = `tcp://${isBareIpv6 ? `[${text.trim()}]` : text.trim()}`;
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const isDialable = url && !["", "0.0.0.0", "[::]"].includes(url.hostname);
  if (!isDialable || url.href !== `tcp://${url.host}`) throw clusterErrors.badNodeAddress(text);
  return { nodeHost: url.hostname, nodePort: Number(url.port) };
}
