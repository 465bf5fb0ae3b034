import { foldCase, type Property } from "./properties.ts";
import type { Result } from "./values/value.ts";

/** A property that some filter reads. All filters share it, so a message's value is found and converted once. */
export class Field {
  readonly property: Property;
  readonly foldedName: string;
  uses = 0;
  /** Whether `value` holds the value in the message being routed. */
  isRead = false;
  value: Result = undefined;

  constructor(property: Property) {
    this.property = property;
    this.foldedName = foldCase(property.name);
  }
}

/** The fields of one rule set. A field lasts as long as some rule uses it. */
export class Fields {
  /** By folded name, then by the spelling that a rule uses. */
  private readonly byScope: Readonly<Record<Property["scope"], Map<string, Map<string, Field>>>> = {
    user: new Map(),
    sys: new Map(),
  };

  acquire(property: Property): Field {
    const named = this.byScope[property.scope];
    const foldedName = foldCase(property.name);
    const spellings = named.get(foldedName) ?? new Map<string, Field>();
    const field = spellings.get(property.name) ?? new Field(property);
    named.set(foldedName, spellings.set(property.name, field));
    field.uses++;
    return field;
  }

  release(field: Field): void {
    if (--field.uses > 0) return;
    const named = this.byScope[field.property.scope];
    const spellings = named.get(field.foldedName);
    spellings?.delete(field.property.name);
    if (spellings?.size === 0) named.delete(field.foldedName);
  }

  /** Every field that can have a value in a message with these user properties, each once. */
  presentAmong(foldedUserNames: Iterable<string>): Field[] {
    const present: Field[] = [];
    const include = (spellings: Map<string, Field> | undefined) => {
      if (spellings !== undefined) for (const field of spellings.values()) present.push(field);
    };
    for (const spellings of this.byScope.sys.values()) include(spellings);
    for (const name of foldedUserNames) include(this.byScope.user.get(name));
    return present;
  }
}
