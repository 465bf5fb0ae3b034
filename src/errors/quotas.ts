import { BuswayError } from "./busway-error.ts";
import { shown } from "./resources.ts";

const USER_QUOTA = "User quota was exceeded. Maximum number of connections per solution exceeded. ";

const exceeded = (text: string) => new BuswayError("quotaExceeded", text);

/** The first part of a refusal by a quota, in Azure's words where they are known. */
export const quotaErrors = {
  connections: (namespace: string | undefined, hasOlderWording: boolean) =>
    exceeded(`${hasOlderWording ? USER_QUOTA : ""}ConnectionsQuotaExceeded for namespace ${namespace}.`),
  links: (countMax: number) =>
    exceeded(`Cannot allocate more handles. The maximum number of handles is ${countMax - 1}.`),
  receivers: (path: string) =>
    new BuswayError(
      "serverBusy",
      `The request was terminated because the entity '${path}' has too many concurrent receivers.`,
    ),
  tooMany: (what: string, owner: string) =>
    exceeded(`The maximum number of ${what} has been reached or exceeded for ${owner}.`),
  namespaceFull: (namespace: string | undefined) =>
    exceeded(`The maximum size has been reached or exceeded for the namespace '${namespace}'.`),

  idleLink: (idleMs: number) =>
    new BuswayError(
      "linkForced",
      `The link is force detached by the broker because it was idle for ${idleMs} milliseconds.`,
    ),
  idleConnection: (idleMs: number) =>
    new BuswayError(
      "connectionForced",
      `The connection was inactive for more than the allowed ${idleMs} milliseconds and is closed.`,
    ),
  closedByOperator: () => new BuswayError("connectionForced", "An operator closed the connection."),

  unknownConnection: (id: number) =>
    new BuswayError("notFound", `No open connection has the id ${id}. See: busway connections --all`),
  unknownQuota: (name: string, closest: string | undefined) =>
    new BuswayError(
      "notFound",
      `There is no quota named ${shown(name)}. ${closest ? `Did you mean '${closest}'?` : "See: busway quota"}`,
    ),
};
