/** HTML in which every value is text unless it was itself made here. */

class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type { Markup };

type Value = string | number | Markup | readonly Markup[];

export function html(literals: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...values.map(sourceOf)));
}

function sourceOf(value: Value): string {
  if (value instanceof Markup) return value.source;
  if (typeof value === "object") return value.map(sourceOf).join("\n");
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
