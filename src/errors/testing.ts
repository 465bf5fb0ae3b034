/** The test kit's refusals, and those that its faults imitate. */

import { BuswayError } from "./busway-error.ts";
import { oneOf, shown } from "./resources.ts";

const INJECTED = "This is a fault that a test asked for.";

const suggestion = (closest: string | undefined) => (closest ? ` Did you mean '${closest}'?` : "");

export const testingErrors = {
  serverBusy: () =>
    new BuswayError(
      "serverBusy",
      "The request was terminated because the entity is being throttled. Error code : 50002. " +
        `Please wait 10 seconds and try again. ${INJECTED}`,
    ),
  quotaExceeded: () =>
    new BuswayError("quotaExceeded", `The maximum entity size has been reached or exceeded. ${INJECTED}`),
  connectionDropped: () => new BuswayError("connectionForced", `The connection was dropped. ${INJECTED}`),
  holdCutShort: () =>
    new BuswayError("serverBusy", "A fault held this request until the namespace was reset or closed."),

  matchIsAsync: () =>
    new BuswayError("argument", "A match must answer at once. It cannot be an async function, or a promise."),
  matchIsCollection: () =>
    new BuswayError("argument", "A match cannot be made of a Map or a Set. Use an object or a list."),
  faultsOff: () =>
    new BuswayError(
      "notAllowed",
      "Faults are off. Start the server with --faults, or with { faults: true }.",
    ),
  traceOff: () =>
    new BuswayError(
      "notAllowed",
      "Traces and waits need a record of messages. Start the server with --trace, or with { trace: true }.",
    ),
  clockIsReal: () =>
    new BuswayError(
      "notAllowed",
      "Only a manual clock can be advanced. Start the server with --clock manual, or with { clock: 'manual' }.",
    ),
  unknownEntity: (path: string, closest: string | undefined) =>
    new BuswayError("notFound", `There is no entity named ${shown(path)}.${suggestion(closest)}`),
  unknownFault: (id: string) => new BuswayError("notFound", `There is no fault ${shown(id)}.`),
  tooManyFaults: (countMax: number) =>
    new BuswayError("quotaExceeded", `A namespace may have ${countMax} faults. Remove some, or reset it.`),
  outOfReach: (kind: string, operation: string, possible: readonly string[]) =>
    new BuswayError("argument", `A ${kind} fault cannot strike '${operation}'. Use ${oneOf(possible)}.`),
  neverStrikes: (path: string, operations: readonly string[]) =>
    new BuswayError(
      "argument",
      `Nothing is sent to the subscription '${path}', so a fault on ${oneOf(operations)} would never strike. ` +
        "Name its topic.",
    ),
  onlyForDelay: () => new BuswayError("argument", "Only a fault of the kind 'delay' takes 'delayMs'."),
  waitTimedOut: (text: string) => new BuswayError("timeout", text),
  matchTooDeep: (depthMax: number) =>
    new BuswayError("argument", `A match may be nested at most ${depthMax} levels deep.`),
  needsConfig: (property: string) => new BuswayError("argument", `'${property}' needs 'config'.`),
  noNamespaceIn: (source: string) =>
    new BuswayError("argument", `${source} declares no namespace, and nothing within one.`),
  unknownSourceNamespace: (source: string, name: string, names: readonly string[]) =>
    new BuswayError("argument", `${source} has no namespace named ${shown(name)}. Use ${oneOf(names)}.`),
};
