/** Refusals of Relay namespaces and hybrid connections as resources. */

import { BuswayError } from "./busway-error.ts";
import { ResourceError, shown } from "./resources.ts";

export const relayResourceErrors = {
  onlyStandard: (tier: string) =>
    new ResourceError(`A Relay namespace cannot be ${tier}: Standard is its only tier.`, { path: ["tier"] }),
  notMessaging: (namespace: string) =>
    new ResourceError(
      `'${namespace}' is a Relay namespace, which holds only hybrid connections. ` +
        "Put queues and topics in a Service Bus namespace.",
    ),
  notRelay: (namespace: string) =>
    new ResourceError(
      `'${namespace}' is a Service Bus namespace, which cannot hold hybrid connections. ` +
        "Use a Relay namespace; to make one: busway namespace create NAME --kind relay",
    ),
  otherKind: (namespace: string, kind: string) =>
    new ResourceError(
      `The name '${namespace}' is taken by a ${kind} namespace. Choose another name, or delete that namespace.`,
      { kind: "alreadyExists", prefix: "", path: ["name"] },
    ),
  notFound: (name: string) =>
    new BuswayError("notFound", `There is no hybrid connection ${shown(name)}. See: busway relay list`),
};
