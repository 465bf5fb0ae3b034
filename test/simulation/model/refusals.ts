import { isPassing } from "../topology.ts";
import { check } from "./violation.ts";

/** A broker that is up may refuse only for a cause that the model can see too. */
export function checkRefusal({ model, faults, tally }, operation, paths: string[], { kind, message }) {
  const { locks, time } = model;
  const mayBeDeleted = paths.some((path) => isPassing(path.split("/$")[0]));
  const isLockLost = () => {
    const isKept = (lock) => lock.copy.locks.has(lock) && locks.isLive(lock.lease);
    const leaseLasts = operation.lease && locks.isLive(operation.lease);
    const locksLast = operation.locks?.length > 0 && operation.locks.every(isKept);
    check(
      mayBeDeleted || !(leaseLasts || locksLast),
      "locks",
      operation.locks?.[0].copy,
      "lost its lock early",
    );
    return true;
  };
  const mayBeDisabled = () =>
    [...model.register("status", "Active").during(operation.startedAt)].join() !== "Active";
  const causes = {
    messageLockLost: [isLockLost, "lost lock refused"],
    sessionLockLost: [isLockLost, "lost lock refused"],
    sessionCannotBeLocked: [() => true, "held session refused"],
    timeout: [() => paths[0].endsWith("sessions")],
    messageNotFound: [() => operation.mayFindNothing()],
    notFound: [() => mayBeDeleted],
    entityDisabled: [mayBeDisabled, "refused by a disabled entity"],
    quotaExceeded: [() => faults.wasFullSince(operation.startedAt), "refused by a full disk"],
    transactionTimeout: [
      () => time.highestSince(operation.startedAt) - time.lowestSince(operation) >= 120_000,
    ],
  };
  const [hasCause, feature] = causes[kind] ?? [];
  check(hasCause?.(), "refusal", `Operation #${operation.startedAt}`, `was told: ${message}`);
  if (feature) tally.add(feature);
}
