import { asText } from "../../../amqp/values.ts";
import { messagingErrors } from "../../../errors/messaging.ts";
import { type Address, pathKey } from "../../../resources/paths.ts";
import { serveWithFaults } from "../../request-faults.ts";
import { faultedRequest } from "../faults/management-faults.ts";
import type { LinkContext } from "../link-context.ts";
import type { NodeReply, NodeRequest, RequestNode } from "../request-node.ts";
import { Arguments } from "./arguments.ts";
import { messageOperations } from "./message-operations.ts";
import { type Operation, statusReply } from "./operation.ts";
import { ruleOperations } from "./rule-operations.ts";
import { sessionOperations } from "./session-operations.ts";

/** Room for what a request wraps around the largest message or batch. */
const WRAPPING_BYTES = 256 * 1024;

/** Every operation of `$management`, by its name on the wire. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries({ ...messageOperations, ...sessionOperations, ...ruleOperations }).map(
    ([name, operation]) => [`com.microsoft:${name}`, operation],
  ),
);

/** An entity's `$management`. The entity is looked up for each request, so the links outlive it. */
export function managementNode(client: LinkContext, path: string, address: Address): RequestNode {
  const { messageBytesMax } = client.broker.endpoint(address).entity.topLevel.settings;
  return {
    name: pathKey(path),
    requestBytesMax: Math.max(messageBytesMax, client.broker.quotas.limits.batchSize) + WRAPPING_BYTES,
    // Python's lock-renewing threads share a socket. One whose reply was read by another blocks them all
    // until a further frame comes, or for 200 ms, so a flow follows each reply.
    creditStep: 1,
    handle: (request) => handle(client, path, address, request),
    refusal: (error) => statusReply(error.status, error.message, error.condition),
  };
}

async function handle(
  client: LinkContext,
  path: string,
  address: Address,
  request: NodeRequest,
): Promise<NodeReply> {
  const { broker, claims, transactions } = client;
  const { transactionId } = request;
  const name = asText(request.properties.get("operation")) ?? "";
  const operation = OPERATIONS.get(name);
  const isTransactional = transactionId && operation?.transactions !== "ignores";
  const transaction = isTransactional ? transactions.find(transactionId) : undefined;
  try {
    if (!operation) throw messagingErrors.notSupported(`The operation '${name.slice(0, 100)}'`);
    const need = { path, rights: [operation.right] };
    claims.require(need);
    if (isTransactional) transactions.noteNeed(transactionId, need);
    if (transaction && operation.transactions === "refuses")
      throw messagingErrors.notSupported(`In a transaction, '${name}'`);

    const args = new Arguments(request.body);
    const run = () =>
      operation.run({
        args,
        broker,
        budget: client.budget,
        endpoint: broker.endpoint(address),
        claim: { sessionId: args.optionalText("session-id"), owner: client },
        transaction,
        sender: () => broker.sender(address, transactions.viaOf(request.session)),
      });
    const reply = await (broker.faults
      ? serveWithFaults(broker.faults, faultedRequest(client, address, name, args), run)
      : run());
    if (transaction) transactions.checkHeldBytes();
    return reply;
  } catch (error) {
    if (!transaction) throw error;
    const refusal = client.refusal(error);
    transaction.fail(refusal);
    throw refusal;
  }
}
