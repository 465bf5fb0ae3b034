import { asText } from "../../../amqp/values.ts";
import type { FaultOperation } from "../../../broker/testing/terms.ts";
import type { Address } from "../../../resources/paths.ts";
import type { FaultedRequest } from "../../request-faults.ts";
import type { LinkContext } from "../link-context.ts";
import type { Arguments } from "../management/arguments.ts";

const BY_NAME = new Map<string, FaultOperation>([
  ["schedule-message", "send"],
  ["cancel-scheduled-message", "cancel"],
  ["receive-by-sequence-number", "receive"],
  ["batch-delete-messages", "receive"],
  ["peek-message", "peek"],
  ["get-message-sessions", "peek"],
  ["renew-lock", "renewLock"],
  ["renew-session-lock", "renewLock"],
  ["get-session-state", "sessionState"],
  ["set-session-state", "sessionState"],
]);

const BY_DISPOSITION = new Map<string, FaultOperation>([
  ["completed", "complete"],
  ["abandoned", "abandon"],
  ["defered", "defer"],
  ["suspended", "deadLetter"],
]);

/** What a request to `$management` counts as. Those that are not listed manage rules. */
export function faultedRequest(
  client: LinkContext,
  { entity }: Address,
  name: string,
  args: Arguments,
): FaultedRequest {
  const status = asText(args.value("disposition-status"))?.toLowerCase() ?? "";
  const operation =
    BY_NAME.get(name.replace("com.microsoft:", "")) ?? BY_DISPOSITION.get(status) ?? "administer";
  return { operation, entity, signal: client.closed, dropConnection: () => client.drop() };
}
