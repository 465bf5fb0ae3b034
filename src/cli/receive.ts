/** Receives under a lock, prints, and only then completes: a message that was not printed is never lost. */

import type { MessageView } from "../api/host/message-json.ts";
import { commandErrors } from "../errors/host.ts";
import type { Client } from "./client.ts";
import { details } from "./layout.ts";
import { print } from "./output.ts";
import { printableJson } from "./terminal-text.ts";

/** Few enough to be printed well within the shortest lock. */
const BATCH_SIZE = 50;

export interface ReceiveRequest {
  /** Of the entity's messages in the host API. */
  readonly path: string;
  readonly count: number;
  readonly waitMs: number;
  readonly sessionId: string | undefined;
}

export async function receiveAndPrint(
  client: Client,
  request: ReceiveRequest,
  isJson: boolean,
): Promise<void> {
  const { path, count, waitMs, sessionId } = request;
  let printedCount = 0;

  function textOf({ lockToken: _lockToken, ...message }: MessageView): string {
    if (isJson) return `${printedCount === 0 ? "[" : ","}\n${printableJson(message)}`;
    return `${printedCount === 0 ? "" : "\n"}${details(message)}`;
  }

  async function settle(kind: "complete" | "release", messages: readonly MessageView[]): Promise<void> {
    const lockTokens = messages.map(({ lockToken }) => lockToken);
    if (lockTokens.length > 0) await client.call("POST", `${path}/settle`, { kind, lockTokens });
  }

  async function printBatch(batch: readonly MessageView[]): Promise<void> {
    const countBefore = printedCount;
    try {
      for (const message of batch) {
        await print(textOf(message));
        printedCount++;
      }
    } finally {
      const printed = batch.slice(0, printedCount - countBefore);
      await settle("complete", printed).catch((error: Error) => {
        throw commandErrors.printedButKept(error.message);
      });
      await settle("release", batch.slice(printed.length));
    }
  }

  try {
    while (printedCount < count) {
      const wanted = { count: Math.min(count - printedCount, BATCH_SIZE), waitMs, sessionId };
      const batch = await client.call<MessageView[]>("POST", `${path}/receive`, wanted);
      if (batch.length === 0) break;
      await printBatch(batch);
    }
  } finally {
    // Even after a failure, what has been removed must be readable as JSON.
    if (isJson && printedCount > 0) await print("\n]\n");
  }
  if (printedCount === 0) await print(isJson ? "[]\n" : "No messages.\n");
}
