import { BuswayError } from "./busway-error.ts";

export const inspectionErrors = {
  messageGone: (sequenceNumber: number) =>
    new BuswayError(
      "notFound",
      `There is no message ${sequenceNumber} here. It may have been received, moved or deleted.`,
    ),
  noChoice: () => new BuswayError("argument", "Choose the messages by either 'sequenceNumbers' or 'reason'."),
  notDeadLetters: () =>
    new BuswayError(
      "notAllowed",
      "Only the messages of a dead-letter queue can be resubmitted or chosen by reason.",
    ),
};
