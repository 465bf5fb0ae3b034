/** Writes XML in which a value can only ever be text. */

export class Markup {
  readonly xml: string;

  constructor(xml: string) {
    this.xml = xml;
  }
}

export type Attributes = Readonly<Record<string, string>>;
export type Scalar = string | number | boolean;
/** An undefined child is left out. */
export type Content = Scalar | readonly (Markup | undefined)[];

const ESCAPES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  // A parser would read a bare carriage return as a line feed.
  "\r": "&#xD;",
};

/** XML 1.0 (2.2) has no way to write the characters outside these ranges, so they become U+FFFD. */
const SPECIAL = /[&<>"]|[^\t\n\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

function escapeText(text: string): string {
  return text.replace(SPECIAL, (character) => ESCAPES[character] ?? "\uFFFD");
}

export function startTag(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeText(value)}"`);
  return `<${name}${pairs.join("")}>`;
}

export function element(name: string, content: Content, attributes: Attributes = {}): Markup {
  const inner =
    typeof content === "object"
      ? content.map((child) => child?.xml ?? "").join("")
      : escapeText(String(content));
  return new Markup(`${startTag(name, attributes)}${inner}</${name}>`);
}

/** One element for each field that has a value, in the order given. */
export function elements(fields: Readonly<Record<string, Content | Markup | undefined>>): Markup[] {
  return Object.entries(fields).flatMap(([name, content]) => {
    if (content === undefined) return [];
    return content instanceof Markup ? content : element(name, content);
  });
}
