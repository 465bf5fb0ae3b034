/** Clients that send and complete until the server dies, and a record of all that they were told. */

import { once } from "node:events";
import { openAmqp } from "../../host/support.ts";
import { CONFIRMED_PEEK_LOCK, complete, isIntact, messageOf } from "../support/traffic.ts";

const UNCONFIRMED_MAX = 100;

/** Where each target's messages end up. `relay` forwards to `final`. */
export const ROUTES = {
  orders: ["orders"],
  large: ["large"],
  relay: ["final"],
  news: ["news/subscriptions/a", "news/subscriptions/b"],
};

export class Ledger {
  nextId = 0;
  /** By target. */
  readonly accepted = new Map(Object.keys(ROUTES).map((target) => [target, []]));
  /** By the address that they were received from. */
  readonly received = new Map(
    Object.values(ROUTES)
      .flat()
      .map((address) => [address, { mayBeCompleted: new Set(), completed: new Set() }]),
  );
  readonly violations = [];
}

function keepSending(connection, target, ledger, random) {
  const sender = connection.open_sender(target);
  const waiting = new Map();
  function sendMore() {
    while (waiting.size < (target === "large" ? 1 : UNCONFIRMED_MAX) && sender.sendable()) {
      const size = target === "large" ? 1_200_000 : 10 + random.below(1500);
      waiting.set(sender.send(messageOf(ledger.nextId, size)), ledger.nextId++);
    }
  }
  sender.on("sendable", sendMore).on("accepted", ({ delivery }) => {
    ledger.accepted.get(target).push(waiting.get(delivery));
    waiting.delete(delivery);
    sendMore();
  });
  sender.on("rejected", ({ delivery }) => ledger.violations.push(delivery.remote_state.error.description));
}

/** `shouldComplete` is asked for each message. The others stay locked. */
export function keepReceiving(connection, address, ledger, shouldComplete) {
  const { mayBeCompleted, completed } = ledger.received.get(address);
  const receiver = connection.open_receiver({ source: address, credit_window: 500, ...CONFIRMED_PEEK_LOCK });
  const waiting = new Map();
  let lastId = -1;
  receiver.on("message", ({ message, delivery }) => {
    const id = Number(message.message_id);
    const violate = (text) => ledger.violations.push(`${id} in ${address} ${text}`);
    if (!isIntact(message) || id >= ledger.nextId) violate("was never sent");
    if (completed.has(id)) violate("came back after its completion was confirmed");
    if (id <= lastId) violate(`came after ${lastId}`);
    lastId = id;
    if (!shouldComplete(id)) return;
    mayBeCompleted.add(id);
    waiting.set(delivery, id);
    complete(delivery);
  });
  receiver.on("settled", ({ delivery }) => {
    if (!delivery.remote_state.error) completed.add(waiting.get(delivery));
    waiting.delete(delivery);
    delivery.update(true);
  });
}

/** Resolves when the server is gone. */
export async function loadUntilKilled(server, ledger, random) {
  const connection = await openAmqp(server.port, server.connectionString).catch(() => undefined);
  if (!connection) return;
  for (const target of Object.keys(ROUTES)) keepSending(connection, target, ledger, random);
  // Those that are left make blocks sparse, so that kills meet repacking too.
  for (const address of ledger.received.keys())
    keepReceiving(connection, address, ledger, () => random.below(8) > 0);
  await once(connection, "disconnected");
}
