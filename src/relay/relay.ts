/** All that is live of one namespace's Relay. None of it is stored. */

import { type BuswayError, toBuswayError } from "../errors/busway-error.ts";
import { relayingErrors } from "../errors/relaying.ts";
import type { HybridConnection } from "../resources/hybrid-connection.ts";
import { checkAddress } from "../resources/network.ts";
import { pathKey } from "../resources/paths.ts";
import { Endpoint, type RelayNamespace } from "./endpoint.ts";
import type { LiveParty, Party } from "./party.ts";

export class Relay {
  /** The senders that wait for a listener to dial, by the secret in the address. */
  readonly rendezvous = new Map<string, Party>();
  readonly #namespace: RelayNamespace;
  readonly #endpoints = new Map<string, Endpoint>();
  #isOpen = false;

  constructor(namespace: RelayNamespace) {
    this.#namespace = namespace;
  }

  open(): void {
    this.#isOpen = true;
  }

  close(): void {
    this.#isOpen = false;
    for (const endpoint of this.#endpoints.values()) this.#remove(endpoint, relayingErrors.stopping());
  }

  endpointOf({ name }: HybridConnection): Endpoint {
    if (!this.#isOpen) throw relayingErrors.stopping();
    const endpoint = this.#endpoints.get(pathKey(name)) ?? new Endpoint(name, this.#namespace);
    this.#endpoints.set(pathKey(name), endpoint);
    return endpoint;
  }

  counts(name: string): { listeners: number; senders: number } {
    const endpoint = this.#endpoints.get(pathKey(name));
    return { listeners: endpoint?.listeners.size ?? 0, senders: endpoint?.senders.size ?? 0 };
  }

  /** The oldest first. */
  live(name: string): { listeners: LiveParty[]; senders: LiveParty[] } {
    const endpoint = this.#endpoints.get(pathKey(name));
    const listed = (parties: Iterable<Party> = []) =>
      Array.from(parties, ({ live }) => live).sort((a, b) => a.openedAtMs - b.openedAtMs);
    return { listeners: listed(endpoint?.listeners), senders: listed(endpoint?.senders) };
  }

  /** Ends whatever was admitted by a hybrid connection, a key or a network rule that is no more. */
  review(): void {
    for (const endpoint of this.#endpoints.values()) {
      const described = this.#namespace.hybridConnections.find(endpoint.name);
      if (!described) {
        this.#remove(endpoint, relayingErrors.deleted());
        continue;
      }
      for (const party of [...endpoint.senders, ...endpoint.listeners]) {
        try {
          this.#checkStillAdmitted(party, described);
        } catch (error) {
          party.close(toBuswayError(error));
        }
      }
    }
  }

  /** Expiry is no cause: as in Azure, a connection outlives the tokens that opened it. */
  #checkStillAdmitted({ role, grant, identity, listener }: Party, described: HybridConnection): void {
    checkAddress(this.#namespace.description.network, identity.address);
    if (!grant && described.requiresClientAuthorization) throw relayingErrors.noToken();
    if (grant?.isRevoked?.(role === "Listener" ? "Listen" : "Send")) throw relayingErrors.keyRevoked();
    if (listener) this.#checkStillAdmitted(listener, described);
  }

  #remove(endpoint: Endpoint, reason: BuswayError): void {
    for (const party of [...endpoint.senders, ...endpoint.listeners]) party.close(reason);
    this.#endpoints.delete(pathKey(endpoint.name));
    this.#namespace.metrics.set("ActiveListeners", undefined, { EntityName: endpoint.name });
  }
}
