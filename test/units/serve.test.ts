import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { useServe } from "../support/command.ts";
import { batch } from "./support.ts";

const ONE_CREDIT = {
  name: "orders",
  tier: "Standard",
  tags: { "busway.creditQuota": "1" },
  queues: [{ name: "q" }],
};

/** The codes with which any of 30 sends at once are refused. */
async function refusalsWith(flags) {
  const { body } = await hostApi(await useServe(["--memory", ...flags]))("POST", "/namespaces", ONE_CREDIT);
  const sender = useClient(body.connectionString).createSender("q");
  const sends = await Promise.allSettled(batch(30).map((message) => sender.sendMessages(message)));
  return [...new Set(sends.filter((send) => send.status === "rejected").map(({ reason }) => reason.code))];
}

test("the command throttles unless it is told not to", async () => {
  expect(await Promise.all([refusalsWith([]), refusalsWith(["--no-throttle"])])).toEqual([
    ["ServiceBusy"],
    [],
  ]);
});
