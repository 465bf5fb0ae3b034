/** Refusals of `busway relay`. */

import { systemCode } from "./access.ts";
import { argument, BuswayError } from "./busway-error.ts";
import { printable, shown } from "./resources.ts";

export const exposeErrors = {
  badTarget: () =>
    argument(
      "--to must be a port, or an http:// or https:// address without a password, query or fragment, " +
        "as in --to http://localhost:3000.",
    ),
  badConnectionString: (lack: string) =>
    argument(`The connection string has no usable ${lack}. Get one with: busway key list -n NAMESPACE`),
  otherEntity: (entity: string, name: string) =>
    argument(`The connection string is for ${shown(entity)}, and cannot listen at ${shown(name)}.`),
  plainRelay: (host: string) =>
    argument(`${shown(host)} is not on this machine, so it needs TLS. Remove UseDevelopmentEmulator=true.`),
  needsHostApi: (flag: string) =>
    argument(`${flag} cannot go with a connection string, which only listens. Leave one of them out.`),
  ownPath: (name: string) =>
    argument(
      `Busway answers /${name} itself, so no caller would reach the service there. Choose another name.`,
    ),
  noRelayNamespace: () =>
    new BuswayError("notFound", "There is no Relay namespace. To make one: busway relay create NAME"),
  severalRelayNamespaces: (names: readonly string[]) =>
    argument(`There are several Relay namespaces: ${names.join(", ")}. Choose one with --namespace.`),
  notListening: (cause: unknown) => new BuswayError("setup", `The relay ${reasonOf(cause)}`, { cause }),
};

/** An HTTP answer other than the kind that was asked for, as when a handshake is refused. */
export class UnwantedAnswer extends Error {
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }
}

/** What follows "The relay" or "The service" in a sentence. */
export function reasonOf(error: unknown): string {
  if (error instanceof UnwantedAnswer) return `answered ${error.status}: ${printable(error.message)}`;
  if (error instanceof BuswayError) return `cannot be used: ${error.message}`;
  const code = systemCode(error);
  if (!/CERT|SIGNATURE/.test(code)) return `does not answer (${code}).`;
  return `has a certificate that is not trusted (${code}). Name its authority in NODE_EXTRA_CA_CERTS.`;
}
