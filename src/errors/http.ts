/** Refusals of the administration and REST APIs. Azure's sentence comes first, where it has one. */

import { argument, BuswayError } from "./busway-error.ts";
import { shown } from "./resources.ts";

export const httpErrors = {
  noCredential: () =>
    new BuswayError(
      "unauthorized",
      "claim is empty or token is invalid. Send a shared access signature or a bearer token as 'Authorization'.",
    ),
  claimRequired: (right: string, path: string) =>
    new BuswayError("unauthorized", `${right} claim is required for this operation on ${shown(path)}.`),
  unsupportedMethod: (method: string, path: string) =>
    new BuswayError("notAllowed", `The specified HTTP verb (${method}) is not valid for ${shown(path)}.`),
  invalidQuery: (name: string, value: string, expected: string) =>
    argument(
      `The value ${shown(value)} of the query parameter '${name}' is invalid. It must be ${expected}.`,
    ),
  bodyCutShort: () => argument("The request ended before its body was complete."),
  ambiguousPath: (path: string, entity: string) =>
    argument(
      `${shown(path)} is the name of an entity, and also an operation on the messages of ${shown(entity)}. ` +
        "Nothing was done. Change or delete that entity with the busway command.",
    ),
};

export const atomErrors = {
  bodyTooLarge: (bytesMax: number) => argument(`The request body is larger than ${bytesMax} bytes.`),
  malformed: (cause: string) =>
    argument(`The specified resource description is invalid. The XML is not well formed: ${cause}`),
  notUtf8: () => argument("The specified resource description is invalid. Send it as UTF-8."),
  documentType: () => argument("For security reasons DTD is prohibited in this XML document."),
  tooDeep: (depthMax: number) => argument(`The XML document is nested more than ${depthMax} levels deep.`),
  missingElement: (name: string, parent: string) =>
    argument(`The specified resource description is invalid. ${shown(parent)} must hold ${name}.`),
  repeatedElement: (name: string, parent: string) =>
    argument(`The specified resource description is invalid. ${shown(parent)} holds ${shown(name)} twice.`),
  notText: (name: string) =>
    argument(`The specified resource description is invalid. ${shown(name)} must hold text alone.`),
  unknownType: (name: string, type: string | undefined, expected: string) =>
    argument(`The 'type' attribute of ${shown(name)} is ${shown(type ?? "")}. It must be ${expected}.`),
  unsupportedProperty: (name: string) => argument(`Busway does not support '${name}'. Leave it false.`),
  notFound: (path: string) =>
    new BuswayError("notFound", `SubCode=40400. The messaging entity ${shown(path)} could not be found.`),
  nothingToUpdate: () =>
    new BuswayError("notFound", "SubCode=40400. Not Found. The Operation doesn't exist."),
  nothingToDelete: () => new BuswayError("notFound", "No service is hosted at the specified address."),
  alreadyExists: (path: string) =>
    new BuswayError(
      "alreadyExists",
      "SubCode=40900. Conflict. You're requesting an operation that isn't allowed in the resource's current " +
        `state. ${shown(path)} already exists.`,
    ),
  staleTag: (path: string) =>
    new BuswayError(
      "preconditionFailed",
      `${shown(path)} has changed since its ETag was read. Read it again.`,
    ),
};

export const restErrors = {
  tooLarge: (bytesMax: number) =>
    new BuswayError(
      "messageSizeExceeded",
      `The received message exceeds the limit (${bytesMax} bytes) currently allowed over HTTP.`,
    ),
  jsonExcess: (what: string, excess: string) => argument(`${what} ${excess}.`),
  notJson: (what: string) => argument(`${what} is not valid JSON.`),
  /** `expected` completes "must be". Never shows the value, which may be a message's body. */
  invalidField: (name: string, expected: string) => argument(`${shown(name)} must be ${expected}.`),
  tooManyHeaders: (countMax: number) =>
    argument(
      `A request can have at most ${countMax} headers. Send a message with more properties as a batch.`,
    ),
  callerGone: () => new BuswayError("timeout", "The caller closed the connection."),
  batchSize: (countMax: number) => argument(`A batch must be a JSON array of 1 to ${countMax} messages.`),
};
