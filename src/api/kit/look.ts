/** Lists what a queue holds, without touching it. */

import type { Broker } from "../../broker/broker.ts";
import type { InspectedMessage, MessageFilter } from "../../broker/inspection/find-messages.ts";
import type { Address } from "../../resources/paths.ts";
import { pathOf, requireEntity } from "./entities.ts";
import { readMatch } from "./match.ts";
import { testMessage } from "./test-message.ts";
import type { StoredMessage } from "./types.ts";

const PAGE_MESSAGES = 1000;

export async function* messagesIn(
  broker: Broker,
  address: Address,
  filter: MessageFilter & { readonly count?: number } = {},
): AsyncGenerator<StoredMessage> {
  const place = { path: pathOf(requireEntity(broker, address.entity)), subqueue: address.subqueue };
  const queue = broker.inspector.queue(address);
  const search = { count: PAGE_MESSAGES, ...filter, isNewestFirst: false };
  let from: number | undefined;
  do {
    const page = await queue.find({ ...search, fromSequenceNumber: from });
    for (const listed of page.messages) {
      // A list leaves a large message unread.
      const found: InspectedMessage | undefined = listed.content
        ? listed
        : await queue.get(listed.sequenceNumber);
      if (found) yield { ...testMessage(place, found, found.content), state: found.state };
    }
    from = page.next;
  } while (from !== undefined);
}

export async function listMessages(
  broker: Broker,
  address: Address,
  match: unknown,
  countMax = Infinity,
): Promise<StoredMessage[]> {
  const isMatch = readMatch(match);
  const found: StoredMessage[] = [];
  for await (const message of messagesIn(broker, address)) {
    if (isMatch(message) && found.push(message) >= countMax) break;
  }
  return found;
}
