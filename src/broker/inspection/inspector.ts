/** What an operator sees of a namespace. Looking is no use of an entity, so it does not keep an idle one alive. */

import { messagingErrors } from "../../errors/messaging.ts";
import type { Address } from "../../resources/paths.ts";
import type { Context } from "../context.ts";
import type { Entities } from "../entities.ts";
import { type EntitySearch, findEntities, type Totals, totalsOf, withBacklog } from "./find-entities.ts";
import { SessionInspector } from "./inspect-sessions.ts";
import { QueueInspector } from "./queue-inspector.ts";
import { type Trial, tryMessage } from "./try-message.ts";

export class Inspector {
  readonly #context: Context;
  readonly #entities: Entities;

  constructor(context: Context, entities: Entities) {
    this.#context = context;
    this.#entities = entities;
  }

  totals(): Totals {
    return totalsOf(this.#entities.all());
  }

  findEntities(search: EntitySearch) {
    if (search.topicName === undefined) return findEntities(this.#entities.all(), search);
    return findEntities(this.#entities.get(search.topicName).fanout?.subscriptions.values() ?? [], search);
  }

  entity(path: string) {
    return withBacklog(this.#entities.get(path));
  }

  queue({ entity: path, subqueue }: Address): QueueInspector {
    const entity = this.#entities.get(path);
    if (entity.fanout && subqueue !== "main") throw messagingErrors.notReceivable(entity.path);
    return new QueueInspector(this.#context, entity, entity.queue(subqueue));
  }

  sessions(path: string): SessionInspector {
    return new SessionInspector(this.#context, this.#entities.get(path));
  }

  tryMessage(topicName: string, encoded: Buffer): Trial {
    return tryMessage(this.#context, this.#entities.get(topicName), encoded);
  }
}
