/** The Atom entries and feeds that carry descriptions. */

import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { Page } from "../../broker/contract.ts";
import { atomErrors, httpErrors } from "../../errors/http.ts";
import { type Answer, type Call, readBody, readWholeNumber } from "../http/call.ts";
import { type Attributes, element, elements, type Markup, startTag } from "../http/xml-writer.ts";
import { parseXml, type XmlElement } from "./xml-reader.ts";

const ATOM = { xmlns: "http://www.w3.org/2005/Atom" };
const DESCRIPTION = {
  xmlns: "http://schemas.microsoft.com/netservices/2010/10/servicebus/connect",
  "xmlns:i": "http://www.w3.org/2001/XMLSchema-instance",
};

const NEWEST_API_VERSION = "2024-05";
const PAGE_SIZE = 100;
const BODY_BYTES_MAX = 256 * 1024;

export interface Entry {
  /** With `Subscriptions` and `Rules` so spelt: the JS SDK takes the names from it. */
  readonly path: string;
  readonly title: string;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly elementName: string;
  readonly fields: readonly Markup[];
}

/** Versions are dates, so they compare as text. */
export function apiVersion(call: Call): string {
  const version = call.query.get("api-version") ?? NEWEST_API_VERSION;
  if (/^\d{4}-\d\d(-\d\d)?$/.test(version)) return version;
  throw httpErrors.invalidQuery("api-version", version, `a date such as ${NEWEST_API_VERSION}`);
}

export function xmlTime(timeMs: number): string {
  return new Date(timeMs).toISOString();
}

/** Of a resource's settings alone, so that passing messages do not make an update stale. */
export function entityTag(settings: unknown): string {
  return `"${createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 24)}"`;
}

/** The `content` element of the request's entry. */
export async function readContent(call: Call): Promise<XmlElement> {
  const document = parseXml(await readBody(call, BODY_BYTES_MAX, atomErrors.bodyTooLarge));
  return document.required("entry").required("content");
}

export function entryAnswer(call: Call, status: number, entry: Entry, tag: string): Answer {
  return {
    status,
    headers: [
      ["Content-Type", "application/atom+xml;type=entry;charset=utf-8"],
      ["ETag", tag],
    ],
    body: Buffer.from(entryXml(call, entry, ATOM)),
  };
}

export interface Feed<Item> {
  readonly path: string;
  readonly title: string;
  list(page: Page): readonly Item[];
  toEntry(item: Item): Entry;
}

/**
 * A page is as long as was asked for, because .NET and Go take a shorter one for the last. Its entries are
 * written as the caller reads them.
 */
export function feedAnswer<Item>(call: Call, feed: Feed<Item>): Answer {
  const skip = readWholeNumber(call, "$skip", 0);
  const top = readWholeNumber(call, "$top", PAGE_SIZE);
  const items = feed.list({ skip, top: top + 1 });
  const pageUrl = (from: number) => `${urlOf(call, feed.path)}&$skip=${from}&$top=${top}`;

  const head = elements({
    title: element("title", feed.title, { type: "text" }),
    id: pageUrl(skip),
    updated: xmlTime(Date.now()),
    self: link("self", pageUrl(skip)),
    // Python takes the second of exactly two links.
    next: top > 0 && items.length > top ? link("next", pageUrl(skip + top)) : undefined,
  });

  function* parts(): Generator<string> {
    yield startTag("feed", ATOM) + head.map(({ xml }) => xml).join("");
    for (const item of items.slice(0, top)) yield entryXml(call, feed.toEntry(item), {});
    yield "</feed>";
  }

  const headers = [["Content-Type", "application/atom+xml;type=feed;charset=utf-8"]] as const;
  return { status: 200, headers, body: Readable.from(parts()) };
}

/** This is how Azure says that nothing is at a path. Go looks for the title. */
export function absenceAnswer(call: Call, path: string): Answer {
  return feedAnswer<Entry>(call, {
    path,
    title: "Publicly Listed Services",
    list: () => [],
    toEntry: (entry) => entry,
  });
}

function entryXml(call: Call, entry: Entry, attributes: Attributes): string {
  const url = urlOf(call, entry.path);
  const description = element(entry.elementName, entry.fields, DESCRIPTION);
  const children = elements({
    id: url,
    title: element("title", entry.title, { type: "text" }),
    published: xmlTime(entry.createdAtMs),
    updated: xmlTime(entry.updatedAtMs),
    author: elements({ name: call.namespace.description.name }),
    link: link("self", url),
    content: element("content", [description], { type: "application/xml" }),
  });
  return element("entry", children, attributes).xml;
}

/** `encodeURI` leaves the `$` of `$Default` alone, which matters because the JS SDK never unescapes it. */
function urlOf(call: Call, path: string): string {
  return `${call.baseUrl}/${encodeURI(path)}?api-version=${apiVersion(call)}`;
}

function link(rel: string, href: string): Markup {
  return element("link", [], { rel, href });
}
