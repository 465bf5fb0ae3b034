import type { Broker } from "../../../broker/broker.ts";
import type { LinkContext } from "../link-context.ts";

/** Deletes an entity when no one is left to tell. It may have gone already, or its broker may have stopped. */
export function discard(client: LinkContext, broker: Broker, path: string): void {
  broker.admin.delete(path).catch((error) => client.refusal(error));
}
