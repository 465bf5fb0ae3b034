/** Loads of our own, in percent of one unit. */

export const MONDAY = Date.parse("2030-01-07T00:00:00Z");
export const DAY = 1440;

export function loadOf(days, valueAt, startMs = MONDAY) {
  return {
    startMs,
    cpu: Float64Array.from({ length: days * DAY }, (_, minute) => valueAt(minute)),
    recorded: [],
  };
}

/** From 0 to 1, and the same for the same number. */
export function noise(seed) {
  return (Math.sin(seed * 12.9898) * 43758.5453 + 1e6) % 1;
}

/** Five and a half units from 09:00 to 17:00 on weekdays, and half a unit otherwise. */
export function office(minute) {
  const hour = (minute % DAY) / 60;
  const isOpen = Math.floor(minute / DAY) % 7 < 5 && hour >= 9 && hour < 17;
  return (isOpen ? 550 : 50) * (0.95 + 0.1 * noise(minute));
}

/** It keeps to no clock. */
export function restless(minute) {
  return 20 + 900 * noise(Math.floor(minute / 97)) ** 3 * (0.6 + 0.4 * noise(Math.floor(minute / 3)));
}
