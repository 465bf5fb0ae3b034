/** What things cost. The defaults are in US dollars, and docs/usage.md says where each comes from. */

import { metricErrors } from "../errors/metrics.ts";
import type { Tags } from "./descriptions.ts";
import { isReset } from "./tags.ts";

const PRICE_TAG_PREFIX = "busway.price.";

const DEFAULT_PRICES = {
  unitHour: 0.928,
  standardMonth: 10,
  standardMillionOperations: 0.8,
  standardConnectionMonth: 0.03,
  basicMillionOperations: 0.05,
  packConnectionMonth: 1.99,
  payAsYouGoConnectionMonth: 3.99,
};

export type Prices = Readonly<typeof DEFAULT_PRICES>;

const NAMES = Object.keys(DEFAULT_PRICES) as (keyof Prices)[];

/** A comma before exactly three digits may be either a decimal mark or a thousands mark, and is refused. */
const AMOUNT = /^[$€£]?\s*(\d{1,9}(?:\.\d*|,\d{1,2}|,\d{4,})?|\.\d+|0,\d+)\s*[$€£]?$/;

/** The defaults, then the namespace's tags, then what the caller gives. */
export function readPrices(tags: Tags | undefined, given: Readonly<Record<string, unknown>> = {}): Prices {
  const tagged = Object.entries(tags ?? {})
    .filter(([tag]) => tag.toLowerCase().startsWith(PRICE_TAG_PREFIX))
    .map(([tag, value]) => readPrice(tag.slice(PRICE_TAG_PREFIX.length), value, `the tag '${tag}'`));
  const asked = Object.entries(given).map(([name, value]) => readPrice(name, value, `'${name}'`));
  return { ...DEFAULT_PRICES, ...Object.fromEntries([...tagged, ...asked]) };
}

/** The changes of a namespace's tags that keep these prices. Null, or `default`, removes one. */
export function priceTags(given: Readonly<Record<string, unknown>>): Record<string, string | null> {
  const changes = Object.entries(given).map(([spelling, value]) => {
    const source = `'${spelling}'`;
    const amount = isReset(value)
      ? null
      : readPrice(spelling, value, source)[1]
          .toFixed(9)
          .replace(/\.?0+$/, "");
    return [PRICE_TAG_PREFIX + readName(spelling, source), amount];
  });
  return Object.fromEntries(changes);
}

function readName(spelling: string, source: string): keyof Prices {
  const plain = spelling.replace(/[-_\s]/g, "").toLowerCase();
  const name = NAMES.find((known) => known.toLowerCase() === plain);
  if (!name) throw metricErrors.unknownPrice(source, NAMES);
  return name;
}

function readPrice(spelling: string, value: unknown, source: string): [keyof Prices, number] {
  const name = readName(spelling, source);
  const [, amount] = AMOUNT.exec(String(value).trim()) ?? [];
  if (amount === undefined) throw metricErrors.badPrice(source, value);
  return [name, Number(amount.replace(",", "."))];
}
