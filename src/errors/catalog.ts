import { BuswayError } from "./busway-error.ts";

/** Refusals that depend on what a namespace already holds. */
export const catalogErrors = {
  alreadyExists: (path: string) =>
    new BuswayError(
      "alreadyExists",
      "SubCode=40900. Conflict. You're requesting an operation that isn't allowed in the resource's current state. " +
        `The messaging entity '${path}' already exists.`,
    ),
  tooMany: (what: string, topicName: string, max: number, subCode: number) =>
    new BuswayError(
      "quotaExceeded",
      `SubCode=${subCode}. The maximum number of ${what} for the topic '${topicName}' is ${max}.`,
    ),
};
