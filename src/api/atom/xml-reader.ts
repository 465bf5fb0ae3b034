/** Reads a request's XML by local name, because the SDKs differ in their prefixes and in their order. */

import { isUtf8 } from "node:buffer";
import { SaxesParser } from "saxes";
import { atomErrors } from "../../errors/http.ts";

/** The deepest element of a real request, a value in a subscription's first rule, is at level 8. */
const DEPTH_MAX = 16;

export class XmlElement {
  readonly name: string;
  /** The local part of `xsi:type`. */
  readonly type: string | undefined;
  readonly isNil: boolean;
  readonly children: XmlElement[] = [];
  characters = "";

  constructor(qualifiedName: string, attributes: Readonly<Record<string, string>>) {
    const own = Object.entries(attributes).filter(([name]) => !name.startsWith("xmlns"));
    const attribute = (wanted: string) => own.find(([name]) => localName(name) === wanted)?.[1].trim();
    const type = attribute("type");
    this.name = localName(qualifiedName);
    this.type = type && localName(type);
    this.isNil = attribute("nil") === "true" || attribute("nil") === "1";
  }

  get text(): string {
    if (this.children.length > 0) throw atomErrors.notText(this.name);
    return this.characters;
  }

  all(name: string): XmlElement[] {
    return this.children.filter((child) => child.name === name && !child.isNil);
  }

  optional(name: string): XmlElement | undefined {
    const [child, repeated] = this.all(name);
    if (repeated) throw atomErrors.repeatedElement(name, this.name);
    return child;
  }

  required(name: string): XmlElement {
    const child = this.optional(name);
    if (!child) throw atomErrors.missingElement(name, this.name);
    return child;
  }
}

function localName(qualifiedName: string): string {
  return qualifiedName.slice(qualifiedName.indexOf(":") + 1);
}

/** Returns the document, whose one child is the root element. */
export function parseXml(bytes: Buffer): XmlElement {
  if (!isUtf8(bytes)) throw atomErrors.notUtf8();

  const document = new XmlElement("The request", {});
  const open = [document];
  const addText = (text: string) => {
    const current = open.at(-1);
    if (current) current.characters += text;
  };

  const parser = new SaxesParser({ xmlns: false });
  parser.on("error", (error) => {
    throw atomErrors.malformed(error.message);
  });
  parser.on("doctype", () => {
    throw atomErrors.documentType();
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > DEPTH_MAX) throw atomErrors.tooDeep(DEPTH_MAX);
    const child = new XmlElement(name, attributes);
    open.at(-1)?.children.push(child);
    open.push(child);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.write(bytes.toString("utf8")).close();
  return document;
}
