/** Has another node do something, and brings back its result or its refusal. */

import type { Socket } from "node:net";
import { BuswayError, type ErrorKind, toBuswayError } from "../../errors/busway-error.ts";
import { clusterErrors } from "../../errors/cluster.ts";
import type { Log } from "../../log.ts";
import type { CallGreeting, Greeting } from "./greetings.ts";
import { type Links, type NodeAddress, writeValue } from "./links.ts";

/** A call to a node whose lease passes ends sooner. */
const CALL_MS_MAX = 60_000;

type Outcome<Result> = { result: Result } | { kind: ErrorKind; message: string };

export class Calls {
  readonly #links: Links<Greeting>;
  readonly #log: Log;
  readonly #handlers = new Map<string, (input: never) => unknown>();

  constructor(links: Links<Greeting>, log: Log) {
    this.#links = links;
    this.#log = log;
  }

  handle<Input>(method: string, handler: (input: Input) => unknown): void {
    this.#handlers.set(method, handler);
  }

  async callHere<Result>(method: string, input: unknown): Promise<Result> {
    const handler = this.#handlers.get(method);
    if (!handler) throw clusterErrors.unknownCall(method);
    return (await handler(input as never)) as Result;
  }

  async call<Result>(node: NodeAddress, method: string, input: unknown, msMax = CALL_MS_MAX) {
    const greeting = { kind: "call", method, input } as const;
    const { socket, answer } = await this.#links.dial<Outcome<Result>>(node, greeting, msMax);
    socket.destroy();
    if ("result" in answer) return answer.result;
    throw new BuswayError(answer.kind, answer.message);
  }

  async answer({ method, input }: CallGreeting, socket: Socket): Promise<void> {
    try {
      writeValue(socket, { result: await this.callHere(method, input) });
    } catch (err) {
      if (!(err instanceof BuswayError)) this.#log.error({ err, method }, "Another node's call failed.");
      const { kind, message } = toBuswayError(err);
      writeValue(socket, { kind, message });
    }
    socket.end().resume();
  }
}
