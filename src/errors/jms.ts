import { BuswayError } from "./busway-error.ts";

/** Refusals of what only JMS clients ask for. */
export const jmsErrors = {
  invalidSelector: (cause: string) =>
    new BuswayError("argument", `The message selector is not valid. ${cause}`),
  noLocal: () =>
    new BuswayError(
      "notImplemented",
      "Service Bus does not support noLocal. Create the consumer without it.",
    ),
  invalidName: (what: string, lengthMax: number) =>
    new BuswayError("argument", `A ${what} must have from 1 to ${lengthMax} characters.`),
  nameTooLongToStore: (what: string, lengthMax: number) =>
    new BuswayError(
      "argument",
      `A ${what} may take at most ${lengthMax} characters once escaped. Use fewer that are outside ASCII.`,
    ),
  subscriptionInUse: (path: string) =>
    new BuswayError("notAllowed", `The subscription '${path}' has an active consumer. Close that first.`),
  otherSelectorInUse: (path: string) =>
    new BuswayError("notAllowed", `The subscription '${path}' has an active consumer with another selector.`),
  selectorOnManagedSubscription: (path: string) =>
    new BuswayError(
      "notAllowed",
      `The subscription '${path}' was not created through JMS, and its rules choose its messages. ` +
        "Leave out the selector, or subscribe under another name.",
    ),
  ambiguousSubscription: (name: string) =>
    new BuswayError(
      "notAllowed",
      `Several topics have the subscription '${name}'. Delete the one that you mean with an administration client.`,
    ),
};
