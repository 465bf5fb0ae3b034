/**
 * A namespace's own port has the same number on every node. Of several nodes on one machine only one can listen
 * there. It routes for them all, and the others keep trying, so that the port outlives it.
 */

import type { HostedNamespace, NamespaceServices } from "../../hosted-namespace.ts";

export class OwnPorts {
  readonly #services: NamespaceServices;
  /** The ports that could not be opened. */
  readonly #wanted = new WeakMap<HostedNamespace, number>();
  #isClosed = false;

  constructor(services: NamespaceServices) {
    this.#services = services;
  }

  /** Closes the port that the namespace had before. */
  async open(namespace: HostedNamespace): Promise<void> {
    const { port, description } = namespace;
    if (port === undefined || (await this.#listen(namespace, port))) return;
    this.#wanted.set(namespace, port);
    namespace.moveTo({ port, close() {} });
    this.#services.log.info(
      { namespace: description.name, port },
      "The namespace's own port is in use, as by another node on this machine. This node takes it when it is free.",
    );
  }

  async retry(namespaces: readonly HostedNamespace[]): Promise<void> {
    for (const namespace of namespaces) {
      const port = this.#wanted.get(namespace);
      if (port !== namespace.port) this.#wanted.delete(namespace);
      else if (port !== undefined) await this.#listen(namespace, port);
    }
  }

  close(): void {
    this.#isClosed = true;
  }

  async #listen(namespace: HostedNamespace, port: number): Promise<boolean> {
    const opened = await this.#services.listen(port, namespace).catch(() => undefined);
    if (!opened) return false;
    this.#wanted.delete(namespace);
    if (this.#isClosed) opened.close();
    else namespace.moveTo(opened);
    return true;
  }
}
