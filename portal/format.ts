/** Numbers and times as people read them, in the browser's locale and zone. */

const plain = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

export const formatNumber = (value: number) => plain.format(value);
export const formatCompact = (value: number) => (Math.abs(value) < 1000 ? plain : compact).format(value);
export const formatPercent = (value: number) => `${plain.format(Math.round(value * 10) / 10)}%`;

export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : dateTime.format(date);
}

/** In powers of 1,024, as Azure's limits are. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${plain.format(Math.round((bytes / 1024 ** power) * 10) / 10)} ${BYTE_UNITS[power]}`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : nouns}`;
}
