/** Refusals of the requests that concern a whole cluster. */

import { BuswayError } from "./busway-error.ts";
import { shown } from "./resources.ts";

const listed = (names: readonly string[]) => names.map(shown).join(", ");

export const controlErrors = {
  turnNeverCame: () =>
    new BuswayError(
      "serverBusy",
      "Another node has been changing the cluster's namespaces for a long while. Please try again.",
    ),
  noCluster: () =>
    new BuswayError(
      "notAllowed",
      "This server is no node of a cluster. Start it with --postgres to make it one.",
    ),
  unknownNode: (name: string, names: readonly string[]) =>
    new BuswayError("notFound", `No running node is named ${shown(name)}. The nodes are ${listed(names)}.`),
  nameOfSeveralNodes: (name: string, ids: readonly string[]) =>
    new BuswayError(
      "argument",
      `Several nodes are named ${shown(name)}. Give the id of one in its place: ${ids.join(", ")}.`,
    ),
  notDrained: (node: string, namespaces: readonly string[]) =>
    new BuswayError(
      "preconditionFailed",
      `The node ${shown(node)} still serves ${listed(namespaces)}, for which no other node has room. It goes on ` +
        "draining, and hands them over when one has. Add a node, or undo this with: busway cluster undrain",
    ),
};
