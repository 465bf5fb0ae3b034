import { payloadOf } from "../../../amqp/payload.ts";
import { array, asFields, int, long, timestamp } from "../../../amqp/values.ts";
import type { Settlement } from "../../../broker/contract.ts";
import { messagingErrors } from "../../../errors/messaging.ts";
import { readIncoming } from "../../../message/incoming-message.ts";
import { deadLettering } from "../settlements.ts";
import { Arguments } from "./arguments.ts";
import { messagesBody } from "./messages-body.ts";
import { fieldsBody, type Operations, ok, statusReply } from "./operation.ts";

const INT_MAX = 2 ** 31 - 1;
const MESSAGE_NOT_FOUND = "com.microsoft:message-not-found";

function settlementOf(args: Arguments): Settlement {
  const status = args.text("disposition-status");
  const properties = asFields(args.value("properties-to-modify"));
  switch (status.toLowerCase()) {
    case "completed":
      return { kind: "complete" };
    case "abandoned":
      return { kind: "abandon", properties };
    case "defered": // so spelt on the wire
      return { kind: "defer", properties };
    case "suspended":
      return deadLettering(
        properties,
        args.optionalText("deadletter-reason"),
        args.optionalText("deadletter-description"),
      );
    default:
      throw messagingErrors.badRequest(
        "'disposition-status' must be completed, abandoned, defered or suspended.",
      );
  }
}

export const messageOperations: Operations = {
  "peek-message": {
    right: "Listen",
    transactions: "ignores",
    async run({ args, budget, endpoint, claim }) {
      budget.requireCredits();
      const deliveries = await endpoint.peek({
        fromSequenceNumber: args.integer("from-sequence-number"),
        count: args.count("message-count", INT_MAX),
        sessionId: claim.sessionId,
      });
      // A peek has no effect, so it can still be refused once its cost is known.
      budget.charge(Math.max(deliveries.length, 1));
      if (deliveries.length === 0) return statusReply(204, "No messages were found.");
      return statusReply(200, "OK", undefined, messagesBody(deliveries));
    },
  },

  "schedule-message": {
    right: "Send",
    transactions: "joins",
    async run({ args, broker, budget, endpoint, sender, transaction }) {
      const encoded = args.items("messages").map((item) => new Arguments(item).binary("message"));
      const messages = encoded.flatMap((bytes) => readIncoming(payloadOf(bytes), 0, broker.quotas));
      budget.admitSend(messages.length, endpoint.entity.filterCount);
      const numbers = transaction
        ? transaction.schedule({ route: sender().route, messages })
        : await sender().schedule(messages);
      return ok({ "sequence-numbers": array("long", numbers.map(long)) });
    },
  },

  "cancel-scheduled-message": {
    right: "Send",
    transactions: "joins",
    async run({ args, endpoint, transaction }) {
      await endpoint.cancelScheduled(args.integers("sequence-numbers"), transaction);
      return ok();
    },
  },

  "renew-lock": {
    right: "Listen",
    transactions: "ignores",
    async run({ args, endpoint }) {
      const expirations = endpoint.renewLocks(args.uuids("lock-tokens"));
      return ok({ expirations: array("timestamp", expirations.map(timestamp)) });
    },
  },

  "receive-by-sequence-number": {
    right: "Listen",
    transactions: "ignores",
    async run({ args, budget, endpoint, claim }) {
      const mode = args.integer("receiver-settle-mode") === 0 ? "receiveAndDelete" : "peekLock";
      const sequenceNumbers = args.integers("sequence-numbers");
      budget.charge(sequenceNumbers.length);
      const deliveries = await endpoint.receiveDeferred(sequenceNumbers, mode, claim);
      return statusReply(200, "OK", undefined, messagesBody(deliveries));
    },
  },

  "update-disposition": {
    right: "Listen",
    transactions: "joins",
    async run({ args, endpoint, transaction }) {
      await endpoint.settleTokens(args.uuids("lock-tokens"), settlementOf(args), transaction);
      return ok();
    },
  },

  "batch-delete-messages": {
    right: "Listen",
    transactions: "refuses",
    async run({ args, broker: { quotas }, endpoint, claim }) {
      const wanted = args.count("message-count", INT_MAX);
      if (!quotas.gauges.deleteMessages.admits(wanted)) {
        const error = messagingErrors.outOfRange("message-count", quotas.limits.deleteMessages);
        throw quotas.refusal("deleteMessages", wanted, error);
      }
      const count = await endpoint.deleteMessages({
        count: wanted,
        enqueuedBeforeMs: args.integer("enqueued-time-utc"),
        sessionId: claim.sessionId,
      });
      const fields = { "message-count": int(count) };
      return count > 0
        ? ok(fields)
        : statusReply(204, "No messages were found.", MESSAGE_NOT_FOUND, fieldsBody(fields));
    },
  },
};
