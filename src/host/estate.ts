/** The host's namespaces, as templates and Resource Manager work on them. */

import { newKey } from "../auth/secrets.ts";
import type { Estate } from "../templates/arm/estate.ts";
import { OneAtATime } from "../time/one-at-a-time.ts";
import type { Addresses } from "./addresses.ts";
import type { Namespaces } from "./namespaces.ts";

/** `addresses` is undefined during the start, until the ports are open. */
export function estateOf(namespaces: Namespaces, addresses: Addresses | undefined): Estate {
  const turns = new OneAtATime();
  const estate: Estate = {
    list: () => namespaces.list(),
    find: (name) => namespaces.find(name),
    check: (descriptions) => namespaces.checkChanges(descriptions),
    create: (description, entities) => namespaces.createDescribed(description, entities),
    update: (name, revise) => namespaces.update(name, { revise }),
    delete: (name) => namespaces.delete(name),
    urlOf(name) {
      const namespace = namespaces.find(name);
      return (namespace && addresses?.urlOf(namespace)) ?? `http://${name}.localhost`;
    },
    connectionStringOf(name, key) {
      const namespace = namespaces.find(name);
      const provisional = `Endpoint=sb://${name}.localhost;SharedAccessKeyName=${key.keyName};SharedAccessKey=${key.key}`;
      return (namespace && addresses?.connectionStringOf(namespace, key)) ?? provisional;
    },
    mail: namespaces.mail,
    newKey,
    now: () => namespaces.clock.now(),
    consult: async (read) => read(estate),
    async refresh() {},
    exclusively: (task) => task(),
    inTurn: (task) => turns.run(task),
  };
  return namespaces.fleet.widen(estate);
}
