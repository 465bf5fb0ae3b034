/**
 * Answers the start of an AMQP connection until it names its host, which may be as late as its `open`. The answers
 * so far are the same on every node, so the owner can be given the client's bytes from their beginning.
 */

import type { Duplex } from "node:stream";
import { Connection } from "../../amqp/connection.ts";

const OPENING_MS_MAX = 20_000;
/** Empty frames count towards no other limit. */
const OPENING_BYTES_MAX = 256 * 1024;

const NEVER_SENT = { containerId: "", offeredCapabilities: null, properties: null };

export interface Opening {
  readonly hostname: string | undefined;
  readonly answeredBytes: number;
}

/** Leaves the stream paused, with all its bytes put back. Resolves to nothing if the connection has ended. */
export function readOpening(stream: Duplex): Promise<Opening | undefined> {
  return new Promise((resolve) => {
    const received: Buffer[] = [];
    let receivedBytes = 0;
    let answeredBytes = 0;
    let named: Omit<Opening, "answeredBytes"> | undefined;
    const connection = new Connection(NEVER_SENT, {
      onPassword({ hostname }) {
        named = { hostname };
      },
      onOpen({ hostname }) {
        named = { hostname };
        connection.abort();
      },
      onOutput() {},
      onAttach() {},
      onClosed() {},
    });

    function onData(chunk: Buffer): void {
      received.push(chunk);
      receivedBytes += chunk.length;
      connection.receive(chunk);
      if (named) {
        stream.off("data", onData).pause().unshift(Buffer.concat(received));
        finish({ ...named, answeredBytes });
        return;
      }
      for (const answer of connection.takeOutput()) {
        answeredBytes += answer.length;
        stream.write(answer);
      }
      if (receivedBytes > OPENING_BYTES_MAX) stream.destroy();
      else if (connection.isClosed) stream.off("data", onData).end();
    }

    function finish(opening?: Opening): void {
      clearTimeout(deadline);
      stream.off("close", onClose);
      resolve(opening);
    }

    const onClose = () => finish();
    const deadline = setTimeout(() => stream.destroy(), OPENING_MS_MAX);
    stream.on("data", onData).once("close", onClose).resume();
  });
}
