/** Bugs that the model must catch. Each is planted by replacing a method for one test: the source has no hook. */

import { vi } from "vitest";
import { Catalog } from "../../src/broker/catalog.ts";
import { Dispatcher } from "../../src/broker/dispatcher.ts";
import { Duplicates } from "../../src/broker/duplicates.ts";
import { Endpoint } from "../../src/broker/endpoint.ts";
import { Forwarder } from "../../src/broker/forwarder.ts";
import { MessageQueue } from "../../src/broker/message-queue.ts";
import { Sender } from "../../src/broker/sender.ts";
import { Sessions } from "../../src/broker/sessions.ts";
import { Block } from "../../src/broker/storage/block.ts";
import { Journal } from "../../src/broker/storage/journal.ts";
import { Lane } from "../../src/broker/storage/lane.ts";
import { Run } from "../../src/broker/storage/run.ts";
import { Transaction } from "../../src/broker/transaction.ts";
import { RuleSet } from "../../src/rules/rule-set.ts";

/** The replacement is given the original, bound, then the object and the arguments. */
function replace({ prototype }, method: string, replacement) {
  const original = prototype[method];
  vi.spyOn(prototype, method).mockImplementation(function (...all) {
    return replacement(original.bind(this), this, ...all);
  });
}

const ignore = () => {};

/** Returns before the commit. */
const answerEarly = (type, method: string) => () =>
  replace(type, method, (original, _, ...all) => Promise.race([original(...all), new Promise(setImmediate)]));

/** By what is wrong: the promise that it breaks, and how to plant it. */
export const PLANTED_BUGS = {
  "a send is accepted before its commit": [
    "vanished",
    () =>
      replace(Sender, "send", (send, _, messages, done) => {
        send(messages, (error) => error && done(error));
        setImmediate(done);
      }),
  ],
  "a message expires before its time": [
    "vanished",
    () =>
      replace(
        MessageQueue,
        "isExpired",
        (isExpired, queue, entry, nowMs) => queue.sessions === undefined && isExpired(entry, nowMs + 30_000),
      ),
  ],
  "a settlement is confirmed before its commit": [
    "returned",
    () =>
      replace(Endpoint, "settleTokens", (settle, _, tokens, settlement, transaction) => {
        const settling = settle(tokens, settlement, transaction);
        return settlement.kind === "complete"
          ? Promise.race([settling, new Promise(setImmediate)])
          : settling;
      }),
  ],
  "a cancellation does nothing": [
    "returned",
    () =>
      replace(
        MessageQueue,
        "discard",
        (discard, _, entry, kind) => kind === "cancelled" || discard(entry, kind),
      ),
  ],
  "a rollback commits": [
    "invented",
    () => {
      const committing = new WeakSet();
      replace(Transaction, "commit", (commit, transaction) => committing.add(transaction) && commit());
      replace(Transaction, "rollBack", (rollBack, transaction) =>
        committing.has(transaction) ? rollBack() : transaction.commit().catch(ignore),
      );
    },
  ],
  "a subscription gets a message twice": [
    "invented",
    () =>
      replace(RuleSet, "route", (route, _, ...all) => {
        const copies = route(...all);
        return [...copies, ...copies.filter(({ subscriber }) => subscriber.path.endsWith("all"))];
      }),
  ],
  "a renewal does not extend the lock": [
    "locks",
    () => replace(MessageQueue, "renew", (_, queue, lock) => lock.untilMs + queue.lockMs),
  ],
  "a held session is given to a second receiver": [
    "locks",
    () =>
      replace(Sessions, "accept", (accept, sessions, request) =>
        Promise.resolve(sessions.find(request.sessionId ?? undefined) ?? accept(request)),
      ),
  ],
  "an abandoned message goes to the back of its session": [
    "order",
    () =>
      replace(Lane, "giveBack", (giveBack, lane, entry) => {
        if (!entry.run.table.hasSessions) return giveBack(entry);
        entry.setHold(undefined);
        lane.offer(entry);
      }),
  ],
  "a batch is stored in two commits": [
    "atomic",
    () =>
      replace(Sender, "send", (send, _, [first, ...rest], done) =>
        send([first], (error) => (error || rest.length === 0 ? done(error) : send(rest, done))),
      ),
  ],
  "a transaction's settlements follow in a commit of their own": [
    "atomic",
    () => {
      const late = new WeakMap();
      replace(Transaction, "settle", (_, transaction, _entity, queue, lock, settlement) =>
        late.set(transaction, [...(late.get(transaction) ?? []), { queue, lock, settlement }]),
      );
      replace(Transaction, "commit", async (commit, transaction) => {
        const settlements = late.get(transaction) ?? [];
        for (const { queue, lock, settlement } of settlements) queue.checkSettlement(lock, settlement);
        const journal = settlements[0]?.lock.entry.run.storage.journal;
        await commit();
        for (const { queue, lock, settlement } of settlements) queue.settle(lock, settlement);
        await journal?.committed();
      });
    },
  ],
  "a dead letter is counted twice": [
    "counts",
    () =>
      replace(Catalog, "find", (find, _, path) => {
        const info = find(path);
        return (
          info && { ...info, counts: { ...info.counts, active: info.counts.active + info.counts.deadLetter } }
        );
      }),
  ],
  "an abandon is not counted as a delivery": [
    "counts",
    () => replace(MessageQueue, "unlock", (unlock, _, lock) => unlock(lock, false)),
  ],
  "a receiver is not told of a new message": ["stalled", () => replace(Dispatcher, "offer", ignore)],
  "forwarding is not tried again after a failed read": [
    "stalled",
    () => replace(Forwarder, "onClosed", (_, forwarder) => forwarder.stop()),
  ],
  "a schedule falls due early": [
    "timing",
    () =>
      replace(
        Run,
        "dueTimeOf",
        (dueTimeOf, _, entry) =>
          dueTimeOf(entry) - (dueTimeOf(entry) === entry.envelope.scheduledAtMs ? 5000 : 0),
      ),
  ],
  "duplicates are let in": [
    "duplicates",
    () => replace(Duplicates, "admit", (admit, _, ...all) => admit(...all) || true),
  ],
  "a session's state is confirmed before its commit": ["state", answerEarly(Endpoint, "setSessionState")],
  "a full disk takes messages": ["refusal", () => replace(Journal, "checkRoom", ignore)],
  "a body is never released": ["records", () => replace(Block, "release", ignore)],
};
