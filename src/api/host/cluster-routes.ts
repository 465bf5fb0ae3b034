/** A cluster's nodes, their units, and who owns each namespace. */

import type { FastifyInstance } from "fastify";
import { controlErrors } from "../../errors/control.ts";
import type { Tier } from "../../resources/descriptions.ts";
import { readText, Shape } from "../../resources/fields.ts";
import { bodyOf, parameter } from "./request.ts";

const MOVE = new Shape("a move", ["namespace", "node"]);

export interface NodeView {
  readonly name: string;
  /** New at each start. */
  readonly id: string;
  /** A node is `starting` at its stop too: it takes no namespace. */
  readonly state: "starting" | "up" | "draining" | "drained" | "down";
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

export function clusterRoutes(app: FastifyInstance, cluster: ClusterAdmin | undefined): void {
  async function change(action: (admin: ClusterAdmin) => Promise<void>): Promise<ClusterView> {
    if (!cluster) throw controlErrors.noCluster();
    await action(cluster);
    return cluster.status();
  }

  app.get(
    "/cluster",
    async (): Promise<ClusterView> => cluster?.status() ?? { node: null, nodes: [], namespaces: [] },
  );
  app.put("/cluster/nodes/:node/drain", (request) =>
    change((admin) => admin.drain(parameter(request, "node"))),
  );
  app.delete("/cluster/nodes/:node/drain", (request) =>
    change((admin) => admin.undrain(parameter(request, "node"))),
  );
  app.post("/cluster/moves", async (request) => {
    const fields = MOVE.read(bodyOf(request));
    const text = (name: "namespace" | "node") => readText(name, MOVE.required(fields, name));
    return change((admin) => admin.move(text("namespace"), text("node")));
  });
}
