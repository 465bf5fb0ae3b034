/** A cluster as its operator sees it. */

import type { Tier } from "../../resources/descriptions.ts";

export interface NodeView {
  readonly name: string;
  /** New at each start. */
  readonly id: string;
  /** A node is `starting` at its stop too: it takes no namespace. */
  readonly state: "starting" | "up" | "draining" | "drained" | "stopping" | "down";
  /** Where clients dial it; null while it starts. */
  readonly address: string | null;
  /** Where the other nodes dial it. */
  readonly nodeAddress: string;
  /** Null without a cap. */
  readonly poolUnits: number | null;
  readonly usedUnits: number;
  readonly namespaces: readonly string[];
  readonly startedAt: string;
}

export interface PlacementView {
  readonly name: string;
  readonly tier: Tier;
  readonly units: number | null;
  /** Null between two owners. */
  readonly node: string | null;
}

export interface ClusterView {
  /** The node that answered. Null, with empty lists, if the server is in no cluster. */
  readonly node: string | null;
  readonly nodes: readonly NodeView[];
  readonly namespaces: readonly PlacementView[];
}

/** A node is given by its name or its id. */
export interface ClusterAdmin {
  status(): Promise<ClusterView>;
  /** Resolves once the node owns nothing. */
  drain(node: string): Promise<void>;
  undrain(node: string): Promise<void>;
  move(namespaceName: string, node: string): Promise<void>;
}
