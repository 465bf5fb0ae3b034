import { unitErrors } from "../../errors/units.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { pathKey } from "../../resources/paths.ts";

type Holder = Pick<NamespaceDescription, "name" | "units">;

/** The messaging units that a host may give out. */
export class UnitPool {
  readonly size: number;
  readonly #holders: () => readonly Holder[];

  constructor(size: number, holders: () => readonly Holder[]) {
    this.size = size;
    this.#holders = holders;
  }

  get used(): number {
    return this.#holders().reduce((used, { units = 0 }) => used + units, 0);
  }

  get free(): number {
    return Math.max(0, this.size - this.used);
  }

  /** Undefined when no unit is free. */
  get largestFreeSize(): number | undefined {
    return MESSAGING_UNITS.findLast((units) => units <= this.free);
  }

  /** Only growth is refused, so a host that is over a lowered cap can still change and shrink. */
  check({ name, units = 0 }: Holder): void {
    const held = this.#holders().find((holder) => pathKey(holder.name) === pathKey(name))?.units ?? 0;
    const { size, free } = this;
    if (units - held > free) throw unitErrors.poolExhausted({ name, units, held, free, size });
  }
}
