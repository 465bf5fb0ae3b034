import type { Command } from "commander";
import type { ClusterView, NodeView, PlacementView } from "../../api/host/cluster-view.ts";
import { controlErrors } from "../../errors/control.ts";
import { type Columns, sentence, table } from "../layout.ts";
import { call, report } from "./support.ts";

const NODE_COLUMNS: Columns<NodeView> = {
  NODE: ({ name }) => name,
  STATE: ({ state }) => state,
  UNITS: ({ usedUnits, poolUnits }) => (poolUnits === null ? usedUnits : `${usedUnits} of ${poolUnits}`),
  NAMESPACES: ({ namespaces }) => namespaces.length,
  ADDRESS: ({ address }) => address,
  STARTED: ({ startedAt }) => startedAt.replace(/\.\d+/, ""),
};

const NAMESPACE_COLUMNS: Columns<PlacementView> = {
  NAMESPACE: ({ name }) => name,
  TIER: ({ tier }) => tier,
  UNITS: ({ units }) => units,
  NODE: ({ node }) => node,
};

const drainPath = (node: string) => `/cluster/nodes/${encodeURIComponent(node)}/drain`;

export function addClusterCommands(program: Command): void {
  const group = program.command("cluster").description("show a cluster's nodes; drain one; move a namespace");

  group
    .command("status", { isDefault: true })
    .description("show the nodes, their units, and who owns each namespace")
    .action((_options, command) =>
      report(
        command,
        async (client) => {
          const view = await client.call<ClusterView>("GET", "/cluster");
          if (view.node === null) throw controlErrors.noCluster();
          return view;
        },
        ({ nodes, namespaces }) => `${table(nodes, NODE_COLUMNS)}\n${table(namespaces, NAMESPACE_COLUMNS)}`,
      ),
    );

  group
    .command("drain <node>")
    .description("move a node's namespaces to the others, and give it no more until it restarts")
    .action((node, _options, command) =>
      report(command, call("PUT", drainPath(node)), () =>
        sentence(`${node} serves no namespace, and can be stopped.`),
      ),
    );

  group
    .command("undrain <node>")
    .description("let a drained node take namespaces again")
    .action((node, _options, command) =>
      report(command, call("DELETE", drainPath(node)), () => sentence(`${node} takes namespaces again.`)),
    );

  group
    .command("move <namespace> <node>")
    .description("move a namespace to a node; its clients connect again")
    .action((namespace, node, _options, command) =>
      report(command, call("POST", "/cluster/moves", { namespace, node }), () =>
        sentence(`${node} serves ${namespace}.`),
      ),
    );
}
