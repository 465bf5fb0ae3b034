import type { BuswayError } from "../errors/busway-error.ts";
import type { Context } from "./context.ts";
import type { ReceiveOptions } from "./contract.ts";
import type { Delivery } from "./delivery.ts";
import type { Consumer, Receiver } from "./dispatcher.ts";

/** One call stops after the message that takes it past this size. */
const BYTES_MAX = 16 * 1024 * 1024;

/** Waits for the first message, and takes with it what is available then. */
export function receiveOnce(
  { realClock }: Context,
  source: { receive(consumer: Consumer): Receiver },
  { mode, count, waitMs, signal }: ReceiveOptions,
): Promise<Delivery[]> {
  return new Promise((resolve, reject) => {
    const deliveries: Delivery[] = [];
    let bytes = 0;
    let mayWait = waitMs > 0;
    const finish = (error?: BuswayError) => {
      receiver.close();
      timer?.cancel();
      signal?.removeEventListener("abort", onAbort);
      if (error && deliveries.length === 0) reject(error);
      else resolve(deliveries);
    };
    const onAbort = () => finish();
    const receiver = source.receive({
      mode,
      isDraining: true,
      wants: () => true,
      deliver(delivery) {
        bytes += delivery.size;
        if (deliveries.push(delivery) >= count || bytes >= BYTES_MAX) finish();
      },
      onExhausted() {
        if (deliveries.length > 0 || !mayWait) finish();
      },
      onClosed: finish,
    });
    const stopWaiting = () => {
      mayWait = false;
      receiver.wake();
    };
    const timer = mayWait ? realClock.at(realClock.now() + waitMs, stopWaiting) : undefined;
    signal?.addEventListener("abort", onAbort);
    if (signal?.aborted) finish();
    receiver.wake();
  });
}
