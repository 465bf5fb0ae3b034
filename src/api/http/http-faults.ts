import type { FaultOperation } from "../../broker/testing/terms.ts";
import { serveWithFaults } from "../request-faults.ts";
import type { Answer, Call } from "./call.ts";

/** For a call that has been authorised, so that a stranger cannot use up a test's faults. */
export function answerWithFaults(
  call: Call,
  operation: FaultOperation,
  entity: string,
  answer: () => Promise<Answer>,
): Promise<Answer> {
  const { faults } = call.namespace.broker;
  if (!faults) return answer();
  const dropConnection = () => void call.request.socket.destroy();
  return serveWithFaults(faults, { operation, entity, signal: call.signal, dropConnection }, answer);
}
