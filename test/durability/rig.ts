import { onTestFinished } from "vitest";
import { payloadOf } from "../../src/amqp/payload.ts";
import { Broker } from "../../src/broker/broker.ts";
import { silentLog } from "../../src/log.ts";
import { readIncoming } from "../../src/message/incoming-message.ts";
import { decodePlainMessage, encodePlainMessage } from "../../src/message/plain-message.ts";
import { declareEntities } from "../../src/resources/declarations.ts";
import { describeNamespace } from "../../src/resources/namespace.ts";
import { parseAddress } from "../../src/resources/paths.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { Disk } from "./disk.ts";

const NAMESPACE = describeNamespace({ name: "durability" }, () => Buffer.alloc(32).toString("base64"));

/** Real time counted in turns of the event loop, so that a seed always gives the same run. */
const turnClock = {
  now: () => 0,
  at(_timeMs, task) {
    let immediate = setImmediate(() => {
      immediate = setImmediate(task);
    });
    return { cancel: () => clearImmediate(immediate) };
  },
};

/** Every body can be told from its id and its length. */
export const bodyOf = (id, size: number) => Buffer.alloc(size, `<${id}>`);

export function encoded({ id, size = 16, ...fields }) {
  return encodePlainMessage({ messageId: String(id), body: bodyOf(id, size), ...fields });
}

export const incoming = (messages) => messages.flatMap((one) => readIncoming(payloadOf(encoded(one))));

export function numbered(count: number, fields = {}, first = 0) {
  return Array.from({ length: count }, (_, at) => ({ id: first + at, ...fields }));
}

export function decoded(bytes: Buffer, lockToken = undefined) {
  const message = decodePlainMessage(bytes);
  const id = Number(message.messageId);
  if (!message.body.equals(bodyOf(id, message.body.length))) throw new Error(`The body of ${id} is wrong.`);
  return { ...message, id, lockToken, sequence: Number(message.sequenceNumber) };
}

export const idsOf = (messages) => messages.map(({ id }) => id);

/** The real broker on a `Disk`, with a manual clock. */
export class Rig {
  readonly disk = new Disk();
  readonly clock = new ManualClock(Date.UTC(2030, 0, 1));
  readonly logged = [];
  broker: Broker;
  hasFailed = false;
  readonly #options;

  constructor(options = {}) {
    this.#options = options;
  }

  async open() {
    const keyspace = this.disk.connect();
    const error = ({ err }) => keyspace.isDead() || this.logged.push(err);
    this.hasFailed = false;
    this.broker = await Broker.open({
      keyspace,
      clock: this.clock,
      realClock: turnClock,
      log: { ...silentLog, error },
      namespace: () => NAMESPACE,
      onFailure: () => {
        this.hasFailed = true;
      },
      ...this.#options,
    });
  }

  async crash() {
    await this.disk.cutPower();
    await this.broker.close();
  }

  async restart() {
    await this.crash();
    await this.open();
  }

  declare(entities) {
    return this.broker.admin.apply(declareEntities(entities, "Premium"));
  }

  /** In one commit, unless they need a look-up. */
  send(path: string, messages) {
    return Promise.all(messages.map((one) => this.broker.messaging.send(parseAddress(path), [encoded(one)])));
  }

  async receive(path: string, count: number, options = {}) {
    const request = { mode: "peekLock", count, waitMs: 0, ...options };
    const messages = await this.broker.messaging.receive(parseAddress(path), request);
    return messages.map(({ bytes, lockToken }) => decoded(bytes, lockToken));
  }

  settle(path: string, messages, kind = "complete", properties = undefined) {
    const tokens = messages.map(({ lockToken }) => lockToken);
    return this.broker.messaging.settle(parseAddress(path), tokens, { kind, properties });
  }

  async drain(path: string, options = {}) {
    const all = [];
    for (;;) {
      const messages = await this.receive(path, 1000, { mode: "receiveAndDelete", ...options });
      if (messages.length === 0) return all;
      all.push(...messages);
    }
  }

  async peekAll(path: string) {
    const all = [];
    for (;;) {
      const request = { fromSequenceNumber: BigInt((all.at(-1)?.sequence ?? 0) + 1), count: 250 };
      const page = await this.broker.messaging.peek(parseAddress(path), request);
      if (page.length === 0) return all;
      all.push(...page.map((bytes) => decoded(bytes)));
    }
  }
}

export async function useRig(entities, options = {}) {
  const rig = new Rig(options);
  await rig.open();
  onTestFinished(() => rig.crash());
  await rig.declare(entities);
  return rig;
}
