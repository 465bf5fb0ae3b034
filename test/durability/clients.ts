/** Random clients of one broker, from its start to its crash. They check what they are given as they go. */

import assert from "node:assert/strict";
import { tokenOfTag } from "../../src/message/lock-token.ts";
import { parseAddress } from "../../src/resources/paths.ts";
import { decoded, incoming } from "./rig.ts";

const KEEPS_ALL = { deadLetteringOnMessageExpiration: true, maxDeliveryCount: 3, lockDuration: "PT30S" };
const TAKES_LARGE = { maxMessageSizeInKilobytes: 4096 };
const queue = (name, settings = {}) => ({ name, ...KEEPS_ALL, ...TAKES_LARGE, ...settings });
const sub = (name) => `t/Subscriptions/${name}`;
const SUBSCRIPTIONS = [
  { name: "all", ...KEEPS_ALL },
  { name: "odd", ...KEEPS_ALL, rules: [{ name: "odd", filter: "n % 2 = 1", action: "SET seen = 1" }] },
  { name: "sessions", ...KEEPS_ALL, requiresSession: true },
  { name: "relay", ...KEEPS_ALL, forwardTo: "plain" },
];

/** What expires is dead-lettered, so a message may leave only at a client's word. */
export const ENTITIES = {
  queues: [
    queue("plain"),
    queue("sessions", { requiresSession: true }),
    queue("unique", { requiresDuplicateDetection: true, duplicateDetectionHistoryTimeWindow: "P1D" }),
    queue("relay", { forwardTo: "unique" }),
  ],
  topics: [{ name: "t", ...TAKES_LARGE, subscriptions: SUBSCRIPTIONS }],
};
const FORWARDS = { relay: "unique", [sub("relay")]: "plain" };
const TARGETS = ["plain", "sessions", "unique", "relay", "t"];
export const HOMES = ["plain", "sessions", "unique", sub("all"), sub("odd"), sub("sessions")];
export const PATHS = [...HOMES, ...Object.keys(FORWARDS), "t"];
export const deadLettersOf = (path) => `${path}/$DeadLetterQueue`;
export const hasSessions = (path) => path.endsWith("sessions");

const entityOf = (path) => parseAddress(path).entity;

/** The copies that a message at this path stands for. */
export function copiesOf(path, id) {
  const entity = entityOf(path);
  if (entity !== "t") return [`${FORWARDS[entity] ?? entity} ${id}`];
  const takers = SUBSCRIPTIONS.filter(({ name }) => name !== "odd" || id % 2 === 1);
  return takers.flatMap(({ name }) => copiesOf(sub(name), id));
}

export class Clients {
  readonly #world;
  readonly #senders = new Map();
  readonly #locked = [];
  readonly #delivered = new Set();
  /** By queue or session: the highest number that has had its first delivery. */
  readonly #newest = new Map();

  constructor(world) {
    this.#world = world;
  }

  act() {
    const { rig, random } = this.#world;
    return random.weighted([
      [20, () => this.#send()],
      [4, () => this.#schedule()],
      [2, () => this.#cancel()],
      [2, () => this.#repeat()],
      [24, () => this.#receive()],
      [24, () => this.#settle()],
      [4, () => this.#receiveDeferred()],
      [5, () => this.#transact()],
      [2, () => this.#setState()],
      [3, () => this.#churn()],
      [2, () => rig.peekAll(random.pick(PATHS))],
      [4, () => rig.clock.advance(random.below(20_000))],
    ])();
  }

  #sender(target) {
    const { broker } = this.#world.rig;
    if (!this.#senders.has(target)) this.#senders.set(target, broker.sender(parseAddress(target)));
    return this.#senders.get(target);
  }

  #endpoint(path) {
    return this.#world.rig.broker.endpoint(parseAddress(path));
  }

  #compose(target, fields = {}) {
    const { random } = this.#world;
    const messages = Array.from({ length: random.pick([1, 1, 2, 7]) }, () => {
      const id = this.#world.nextId++;
      return {
        id,
        size: random.below(150) === 0 ? 2_200_000 : random.pick([20, 20, 3000, 9000]),
        sessionId: random.pick(["a", "b", "c"]),
        timeToLiveMs: random.below(5) === 0 ? 1 + random.below(40_000) : undefined,
        applicationProperties: new Map([["n", id]]),
        ...fields,
      };
    });
    return { messages, adds: messages.flatMap(({ id }) => copiesOf(target, id)) };
  }

  #transfer(target, messages) {
    return new Promise((resolve, reject) =>
      this.#sender(target).send(incoming(messages), (error) => (error ? reject(error) : resolve())),
    );
  }

  async #send() {
    const { ledger, random, remembered } = this.#world;
    const target = random.pick(TARGETS);
    // The subject marks those that must keep their order.
    const { messages, adds } = this.#compose(target, { subject: target });
    await ledger.record({ adds }, () => this.#transfer(target, messages));
    if (target === "unique") remembered.push(messages);
  }

  async #repeat() {
    const messages = this.#world.random.pick(this.#world.remembered);
    if (messages) await this.#transfer("unique", messages);
  }

  async #schedule() {
    const { ledger, random, rig, scheduled } = this.#world;
    const target = random.pick(TARGETS);
    const atMs = rig.clock.now() + random.below(90_000);
    const { messages, adds } = this.#compose(target, { scheduledEnqueueTime: new Date(atMs) });
    const numbers = await ledger.record({ adds }, () => this.#sender(target).schedule(incoming(messages)));
    scheduled.push({ target, numbers, atMs, copies: adds });
  }

  async #cancel() {
    const { ledger, rig, scheduled } = this.#world;
    const { target, numbers, atMs, copies } = scheduled.pop() ?? {};
    if (!target) return;
    let isCertain = false;
    try {
      await this.#endpoint(target).cancelScheduled(numbers);
      isCertain = rig.clock.now() < atMs;
    } finally {
      for (const copy of copies) {
        if (isCertain) ledger.removed(copy);
        else ledger.doubt({ removes: [copy] });
      }
    }
  }

  async #receive() {
    const { ledger, random, rig } = this.#world;
    const home = random.pick(HOMES);
    const path = random.below(5) === 0 ? deadLettersOf(home) : home;
    const mode = random.below(4) === 0 ? "receiveAndDelete" : "peekLock";
    const sessionId = hasSessions(path) ? random.pick([null, "a", "b"]) : undefined;
    const newestBefore = new Map(this.#newest);
    const messages = await rig.receive(path, 1 + random.below(8), { mode, sessionId }).catch((error) => {
      if (mode === "receiveAndDelete" && error.kind !== "sessionCannotBeLocked") ledger.doubtAllIn(home);
      throw error;
    });
    for (const message of messages) {
      this.#took(path, message);
      const lane = `${path} ${hasSessions(path) && message.sessionId}`;
      if (path !== home || this.#delivered.has(`${path} ${message.id}`)) continue;
      assert(message.sequence > (newestBefore.get(lane) ?? 0), `${message.id} is out of order in ${path}`);
      this.#delivered.add(`${path} ${message.id}`);
      newestBefore.set(lane, message.sequence);
      this.#newest.set(lane, Math.max(message.sequence, this.#newest.get(lane) ?? 0));
    }
  }

  #took(path, message) {
    const { ledger, rig } = this.#world;
    const [copy] = copiesOf(path, message.id);
    const isLocked = (held) => held.copy === copy && held.message.lockedUntil > rig.clock.now();
    assert(!this.#locked.some(isLocked), `${copy} was delivered while locked`);
    ledger.seen(copy);
    if (message.lockedUntil) this.#locked.push({ path, copy, message });
    else ledger.removed(copy);
  }

  async #settle() {
    const { ledger, random, rig, deferred } = this.#world;
    const settleOne = async ({ path, copy, message }) => {
      const kind = random.pick(["complete", "complete", "abandon", "release", "defer", "deadLetter"]);
      const properties = random.below(3) === 0 ? new Map([["note", kind]]) : undefined;
      const removes = kind === "complete" ? [copy] : [];
      await ledger.record({ removes }, () => rig.settle(path, [message], kind, properties));
      if (kind === "defer" && !hasSessions(path)) deferred.push({ path, sequence: message.sequence });
    };
    const taken = this.#locked.splice(random.below(this.#locked.length), 3);
    const results = await Promise.allSettled(taken.map(settleOne));
    for (const { reason } of results) if (reason) this.#world.excuse(reason);
  }

  async #receiveDeferred() {
    const { path, sequence } = this.#world.deferred.shift() ?? {};
    if (!path) return;
    const [delivery] = await this.#endpoint(path).receiveDeferred([sequence], "peekLock", {});
    const message = decoded(Buffer.concat(delivery.pieces()));
    assert.equal(message.state, "deferred");
    this.#took(path, { ...message, lockToken: tokenOfTag(delivery.tag) });
  }

  /** Completes a message and sends others, through its entity, in one transaction. */
  async #transact() {
    const { ledger, random, rig } = this.#world;
    const { path, copy, message } = this.#locked.pop() ?? {};
    if (!path) return;
    const target = random.pick(TARGETS);
    const endpoint = this.#endpoint(path);
    const { messages, adds } = this.#compose(target);
    const transaction = rig.broker.beginTransaction();
    const { route } = rig.broker.sender(parseAddress(target), endpoint.entity);
    transaction.send({ route, messages: incoming(messages) });
    await endpoint.settleTokens([message.lockToken], { kind: "complete" }, transaction);
    if (random.below(5) === 0) transaction.rollBack();
    else await ledger.record({ adds, removes: [copy] }, () => transaction.commit());
  }

  async #setState() {
    const { random } = this.#world;
    const endpoint = this.#endpoint(random.pick(HOMES.filter(hasSessions)));
    const claim = { sessionId: random.pick(["x", "y"]), owner: this, waitMs: 0 };
    const session = await endpoint.acceptSession(claim);
    const state = random.pick([null, Buffer.alloc(random.below(100))]);
    await endpoint.setSessionState(claim, state).finally(() => session.release());
  }

  /** A subscription that shares the others' bodies comes and goes. */
  async #churn() {
    const { rig, random } = this.#world;
    const path = sub("passing");
    const passing = { name: "passing", ...KEEPS_ALL };
    if (!rig.broker.admin.find(path)) {
      await rig.declare({ topics: [{ ...ENTITIES.topics[0], subscriptions: [passing] }] });
    } else if (random.below(2) === 0) {
      await rig.broker.admin.delete(path);
    } else {
      await rig.settle(path, await rig.receive(path, 2), "deadLetter");
    }
  }
}
