/** A cluster's nodes, their units, and who owns each namespace. */

import type { FastifyInstance } from "fastify";
import { controlErrors } from "../../errors/control.ts";
import { readText, Shape } from "../../resources/fields.ts";
import type { ClusterAdmin, ClusterView } from "./cluster-view.ts";
import { bodyOf, type HostAccess, parameter } from "./request.ts";

const MOVE = new Shape("a move", ["namespace", "node"]);

export function clusterRoutes(app: FastifyInstance, { cluster }: HostAccess): void {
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
