/** Refusals of a cluster's nodes. */

import { systemCode } from "./access.ts";
import { BuswayError, setup } from "./busway-error.ts";
import { shown } from "./resources.ts";

const busy = (text: string, cause?: unknown) => new BuswayError("serverBusy", text, { cause });

export const clusterErrors = {
  noOwner: (name: string) =>
    busy(
      `No node serves the namespace '${name}' at the moment: it is moving, or the database is away. ` +
        "Please wait a moment and try again.",
    ),
  nodeOutOfReach: (cause?: unknown) =>
    busy("Another node of the cluster did not answer. Please wait a moment and try again.", cause),
  unknownCall: (method: string) =>
    busy(`Another node cannot do ${shown(method)} yet: it is starting, or is of an older version.`),
  noRoom: (name: string, units: number, freeMax: number) =>
    new BuswayError(
      "quotaExceeded",
      `The namespace '${name}' cannot have ${units} messaging ${units === 1 ? "unit" : "units"}: ` +
        `no node has room. The most that one can give it is ${freeMax}. ` +
        "Ask for fewer with --units, take some from another namespace, or add a node.",
    ),
  takesNothing: (node: string) =>
    new BuswayError("notAllowed", `The node ${shown(node)} is starting, draining or gone. Choose another.`),
  noRoomOn: (node: string, name: string) =>
    new BuswayError(
      "quotaExceeded",
      `The node ${shown(node)} has too few free messaging units for '${name}'. Choose another.`,
    ),
  twoStores: () => setup("--postgres and --data each name a place for the data. Give one of them."),
  notInCluster: (flag: string) =>
    setup(`${flag} is for tests on one server, and a cluster cannot do it. Leave it out, or --postgres.`),
  badNodeName: (name: string) =>
    setup(`--node-name ${shown(name)} cannot be used. Give up to 128 letters, digits, '.', '_', ':' or '-'.`),
  badNodeAddress: (text: string) =>
    setup(
      `--node-address ${shown(text)} cannot be used. Give the host at which the other nodes reach this one, ` +
        "and perhaps a port, as in 10.0.0.5:5400.",
    ),
  nodePortUnavailable: (host: string, port: number, cause: unknown) =>
    setup(
      `Cannot listen for the other nodes on port ${port} of ${shown(host)} (${systemCode(cause)}). ` +
        "Choose another with --node-address.",
      cause,
    ),
};
