import { resourceErrors } from "../../errors/resources.ts";
import { testingErrors } from "../../errors/testing.ts";
import { parseDuration } from "../../resources/duration.ts";
import { suggestDuration } from "../../resources/suggestions.ts";
import { ManualClock } from "../../time/manual-clock.ts";
import { DAY_MS } from "../../time/units.ts";
import type { NamespaceDirectory } from "../host/contract.ts";

const SPAN_DAYS_MAX = 3660;

/** Whole milliseconds, an ISO 8601 duration such as `PT5M`, or a number with its unit, such as `5 minutes`. */
export function readSpanMs(name: string, value: unknown): number {
  const ms = typeof value === "string" ? parseSpan(value) : value;
  const isSound = typeof ms === "number" && Number.isInteger(ms) && ms >= 0 && ms <= SPAN_DAYS_MAX * DAY_MS;
  if (isSound) return ms;
  throw resourceErrors.invalidValue(
    name,
    value,
    `whole milliseconds, or a text such as 90s or PT5M, up to ${SPAN_DAYS_MAX} days`,
  );
}

/** A bare number in a text could mean any unit. */
function parseSpan(text: string): number | undefined {
  if (/^\d+ ?ms$/i.test(text)) return Number.parseInt(text, 10);
  return /[a-z:]/i.test(text)
    ? (parseDuration(text) ?? parseDuration(suggestDuration(text) ?? ""))
    : undefined;
}

/** Resolves when all that fell due has happened and is durable. */
export async function advanceClock(namespaces: NamespaceDirectory, duration: unknown): Promise<void> {
  const { clock } = namespaces;
  if (!(clock instanceof ManualClock)) throw testingErrors.clockIsReal();
  const durationMs = readSpanMs("duration", duration);
  // What a client has just done may set its deadline only as it is committed.
  await Promise.allSettled(namespaces.listLocal().map(({ runningBroker }) => runningBroker?.committed()));
  await clock.advance(durationMs);
}
