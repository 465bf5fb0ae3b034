/** Reads a fault as a test asks for it, and shows it. */

import type { Fault, FaultRule, Faults } from "../../broker/testing/faults.ts";
import { FAULT_KINDS, FAULT_OPERATIONS, FAULT_REACH } from "../../broker/testing/terms.ts";
import { testingErrors } from "../../errors/testing.ts";
import { readBetween, readChoice, Shape } from "../../resources/fields.ts";
import { barePath } from "../../resources/paths.ts";
import { finiteOrNull } from "../../resources/quotas/amounts.ts";
import type { Clock } from "../../time/clock.ts";
import { readSpanMs } from "./clock.ts";
import { type KitNamespace, pathOf, readAddress, requireEntity } from "./entities.ts";
import type { FaultHandle, FaultKind, FaultOperation, FaultView } from "./types.ts";

const FAULT = new Shape("a fault", ["kind", "entity", "operation", "count", "durationMs", "delayMs"]);
const SENDING: readonly FaultOperation[] = ["send", "cancel"];

export function faultControl(namespaceOf: () => KitNamespace, clock: Clock) {
  function faults(): Faults {
    const { faults } = namespaceOf().broker;
    if (!faults) throw testingErrors.faultsOff();
    return faults;
  }
  const list = () =>
    faults()
      .list()
      .map((fault) => handleOf(faults(), fault));
  return {
    add: (input: unknown) => handleOf(faults(), faults().add(readFault(namespaceOf(), input, clock.now()))),
    list,
    clear() {
      for (const fault of list()) fault.remove();
    },
  };
}

function readFault(namespace: KitNamespace, input: unknown, nowMs: number): FaultRule {
  const fields = FAULT.read(input);
  const { count, durationMs, delayMs } = fields;
  const kind = readChoice("kind", FAULT.required(fields, "kind"), FAULT_KINDS);
  if (kind !== "delay" && delayMs !== undefined) throw testingErrors.onlyForDelay();
  const operations = readOperations(kind, fields.operation);
  return {
    kind,
    operations,
    entity: fields.entity === undefined ? undefined : readEntity(namespace, fields.entity, operations),
    count: count === undefined ? Infinity : readBetween("count", count, 1),
    untilMs: durationMs === undefined ? Infinity : nowMs + readSpanMs("durationMs", durationMs),
    delayMs: kind === "delay" ? readSpanMs("delayMs", FAULT.required(fields, "delayMs")) : 0,
  };
}

function readOperations(kind: FaultKind, input: unknown): readonly FaultOperation[] {
  const { possible, usual } = FAULT_REACH[kind];
  const operations = [input ?? []].flat().map((name) => readChoice("operation", name, FAULT_OPERATIONS));
  const impossible = operations.find((operation) => !possible.includes(operation));
  if (impossible) throw testingErrors.outOfReach(kind, impossible, possible);
  return operations.length === 0 ? usual : operations;
}

/** A fault that could never strike would let its test pass untried. Administration may be about to create it. */
function readEntity(namespace: KitNamespace, input: unknown, operations: readonly FaultOperation[]): string {
  const path = barePath(readAddress(namespace, "entity", input));
  if (operations.every((operation) => operation === "administer")) return path;
  const entity = requireEntity(namespace.broker, path);
  if (entity.description.kind === "subscription" && operations.every((one) => SENDING.includes(one))) {
    throw testingErrors.neverStrikes(path, operations);
  }
  return pathOf(entity);
}

function handleOf(faults: Faults, fault: Fault): FaultHandle {
  const { id, kind, entity = null, operations, count, untilMs, delayMs } = fault;
  const fixed: Omit<FaultView, "hits" | "isActive"> = {
    id,
    kind,
    entity,
    operations: [...operations],
    count: finiteOrNull(count),
    until: Number.isFinite(untilMs) ? new Date(untilMs).toISOString() : null,
    delayMs: delayMs || null,
  };
  return {
    ...fixed,
    get hits() {
      return fault.hits;
    },
    get isActive() {
      return faults.isActive(fault);
    },
    remove: () => faults.remove(fault),
  };
}
