/** Lists, a page at a time. A page goes on from a key, so deleting while listing skips nothing. */

import { readBetween } from "../../resources/fields.ts";
import type { Answer, Call } from "./call.ts";

const PAGE_SIZE = 100;
const PAGE_SIZE_MAX = 1000;
const TOKEN = "$skiptoken";

interface Listing<Item> {
  /** Unique, and gives the order. */
  keyOf(item: Item): string;
  /** Only the page's items are read. Undefined leaves out one that has gone meanwhile. */
  view?(item: Item): unknown;
  readonly pageSize?: number;
}

export const byName = ({ name }: { readonly name: string }) => name.toLowerCase();
export const byId = ({ id }: { readonly id: string }) => id.toLowerCase();

/** The start of a key that puts the newest first. */
export function newestFirst(number: number): string {
  return String(Number.MAX_SAFE_INTEGER - Math.floor(number)).padStart(16, "0");
}

export async function pageOf<Item>(
  call: Call,
  items: readonly Item[],
  listing: Listing<Item>,
): Promise<Answer> {
  const { keyOf, view = (item) => item, pageSize = PAGE_SIZE } = listing;
  const top = readBetween("$top", call.query("$top") ?? pageSize, 1, PAGE_SIZE_MAX);
  const token = call.query(TOKEN);
  const skip = token === undefined ? readBetween("$skip", call.query("$skip") ?? 0, 0) : 0;
  const lastKey = Buffer.from(token ?? "", "base64url").toString();

  const remaining = items
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => key > lastKey)
    .sort((one, other) => (one.key < other.key ? -1 : 1))
    .slice(skip);
  const page = remaining.slice(0, top);
  const value = (await Promise.all(page.map(({ item }) => view(item)))).filter((item) => item !== undefined);
  if (remaining.length <= top) return { body: { value } };

  const next = new URL(call.url);
  next.searchParams.set(TOKEN, Buffer.from(page.at(-1)?.key ?? "").toString("base64url"));
  // The SDKs read a link's query without decoding it, and keep a plus as it is.
  return { body: { value, nextLink: next.href.replaceAll("+", "%20").replaceAll("%24", "$") } };
}
