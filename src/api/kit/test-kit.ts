import { Shape } from "../../resources/fields.ts";
import { parseAddress } from "../../resources/paths.ts";
import type { Clock } from "../../time/clock.ts";
import { type KitNamespace, readAddress } from "./entities.ts";
import { faultControl } from "./fault-control.ts";
import { waitForIdle } from "./idle.ts";
import { listMessages } from "./look.ts";
import { traceOf } from "./trace.ts";
import type { EventKind, MessageMatch, TestKit, TestMessage, WaitOptions } from "./types.ts";
import { waitFor } from "./wait.ts";

const OPTIONS = new Shape("a wait's options", ["timeoutMs"]);

/** Its members are free functions, so a test may take them apart. `namespaceOf` is asked anew for each call. */
export function testKit(namespaceOf: () => KitNamespace, clock: Clock): TestKit {
  const brokerOf = () => namespaceOf().broker;
  const addressOf = (entity: string) => parseAddress(readAddress(namespaceOf(), "entity", entity));

  function waitForOne(event: EventKind) {
    return async (entity: string, match?: MessageMatch, options: WaitOptions = {}) => {
      const [message] = await waitFor(namespaceOf(), { ...OPTIONS.read(options), event, entity, match });
      return message as TestMessage;
    };
  }

  return {
    faults: faultControl(namespaceOf, clock),
    reset: async () => brokerOf().reset(),
    messages: async (entity, match) => listMessages(brokerOf(), addressOf(entity), match),
    deadLetters: async (entity, match) =>
      listMessages(brokerOf(), { ...addressOf(entity), subqueue: "deadLetter" }, match),
    waitForSent: waitForOne("sent"),
    waitForCompleted: waitForOne("completed"),
    waitForDeadLettered: waitForOne("deadLettered"),
    waitFor: async (wait) => waitFor(namespaceOf(), wait),
    waitForIdle: async (options) => waitForIdle(namespaceOf(), options),
    trace: (messageId) => traceOf(brokerOf(), messageId === undefined ? undefined : String(messageId)),
  };
}
