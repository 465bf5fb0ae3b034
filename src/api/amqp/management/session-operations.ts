import { array, int, timestamp } from "../../../amqp/values.ts";
import { type Operations, ok, statusReply } from "./operation.ts";

export const sessionOperations: Operations = {
  "renew-session-lock": {
    right: "Listen",
    transactions: "ignores",
    run: async ({ endpoint, claim }) => ok({ expiration: timestamp(endpoint.renewSession(claim)) }),
  },

  "get-session-state": {
    right: "Listen",
    transactions: "ignores",
    run: async ({ endpoint, claim }) => ok({ "session-state": await endpoint.getSessionState(claim) }),
  },

  "set-session-state": {
    right: "Listen",
    transactions: "joins",
    async run({ args, endpoint, claim, transaction }) {
      const state = args.value("session-state") === null ? null : args.binary("session-state");
      await endpoint.setSessionState(claim, state, transaction);
      return ok();
    },
  },

  "get-message-sessions": {
    right: "Listen",
    transactions: "ignores",
    async run({ args, endpoint }) {
      const skip = Math.max(args.integer("skip"), 0);
      const listing = { changedAfterMs: args.integer("last-updated-time"), skip, top: args.integer("top") };
      const ids = await endpoint.listSessions(listing);
      if (ids.length === 0)
        return statusReply(204, "No sessions were found.", "com.microsoft:session-not-found");
      // Java uses the returned skip as its next cursor.
      return ok({ "sessions-ids": array("string", ids), skip: int(skip + ids.length) });
    },
  },
};
