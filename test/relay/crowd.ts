import { expect } from "vitest";
import { dial, useRelay } from "./support.ts";

const AT_ONCE = 100;

/** A Relay namespace under the original quotas, with a listener that accepts every sender. */
export async function useCrowd() {
  const relay = await useRelay({ quotaPreset: "original" });
  const { listen, client, namespace } = relay;
  const listener = await listen();
  listener.on("message", (text) => dial(JSON.parse(text).accept.address));
  /** The listener is one of them. Resolves to what the next sender is told. */
  async function fillTo(count) {
    while (namespace.connections.size < count) {
      const length = Math.min(AT_ONCE, count - namespace.connections.size);
      const answers = await Promise.all(Array.from({ length }, () => client("connect").answer));
      expect(answers.filter(({ status }) => status !== 101)).toEqual([]);
    }
    const { status, reason } = await client("connect").answer;
    expect([status, namespace.relay.counts("hc").senders]).toEqual([403, count - 1]);
    return reason;
  }

  return { ...relay, fillTo };
}
