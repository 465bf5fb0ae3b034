/** Numbered messages whose bodies follow from their numbers, so that any change to one shows. */

import rhea from "rhea";
import { bodyOf } from "../../durability/rig.ts";

const UNCONFIRMED_MAX = 100;

export function messageOf(id: number, size: number) {
  return { message_id: String(id), subject: String(size), body: bodyOf(id, size) };
}

export function isIntact({ message_id, subject, body }) {
  return Buffer.isBuffer(body) && body.equals(bodyOf(message_id, Number(subject)));
}

export const refusalOf = ({ condition, description }) => Object.assign(new Error(description), { condition });

/** Each completion waits for the broker's word. */
export const CONFIRMED_PEEK_LOCK = { autoaccept: false, rcv_settle_mode: 1 };

export function complete(delivery) {
  delivery.update(false, rhea.message.accepted().described());
}

/** Runs `work` until it calls back. A lost link or connection rejects. */
async function usingLink(link, work) {
  const role = link.is_receiver() ? "receiver" : "sender";
  let onDisconnected = () => {};
  try {
    return await new Promise((resolve, reject) => {
      onDisconnected = () => reject(new Error("The connection was lost."));
      link.connection.on("disconnected", onDisconnected);
      link.on(`${role}_error`, () => reject(refusalOf(link.error)));
      work(resolve, reject);
    });
  } finally {
    link.connection.off("disconnected", onDisconnected);
    link.close();
  }
}

/** Resolves once all are accepted, and rejects at the first refusal. */
export function sendAll(connection, address, ids, size) {
  const sender = connection.open_sender(address);
  return usingLink(sender, (resolve, reject) => {
    let [sent, accepted] = [0, 0];
    function sendMore() {
      while (sent < ids.length && sent - accepted < UNCONFIRMED_MAX && sender.sendable()) {
        sender.send(messageOf(ids[sent++], size));
      }
    }
    sender.on("sendable", sendMore);
    sender.on("accepted", () => (++accepted === ids.length ? resolve() : sendMore()));
    sender.on("rejected", ({ delivery }) => reject(refusalOf(delivery.remote_state.error)));
  });
}

/** Completes `count` messages on one link. Resolves to their numbers once every completion is confirmed. */
export async function receiveAll(connection, address, count, ids = []) {
  if (count === 0) return ids;
  const receiver = connection.open_receiver({ source: address, credit_window: 0, ...CONFIRMED_PEEK_LOCK });
  let granted = Math.min(count, UNCONFIRMED_MAX);
  let confirmed = 0;
  receiver.add_credit(granted);
  return usingLink(receiver, (resolve, reject) => {
    receiver.on("message", ({ message, delivery }) => {
      ids.push(Number(message.message_id));
      if (isIntact(message)) complete(delivery);
      else
        reject(Object.assign(new Error(`Message ${message.message_id} has changed.`), { isChanged: true }));
    });
    receiver.on("settled", ({ delivery }) => {
      delivery.update(true);
      if (delivery.remote_state.error) reject(refusalOf(delivery.remote_state.error));
      else if (++confirmed === count) resolve(ids);
      else if (granted++ < count) receiver.add_credit(1);
    });
  });
}
