/** Bounds on a template, so that none can hold up the server or fill its memory. */

import { languageErrors } from "../../errors/template-language.ts";

/** Azure's own. */
export const LIMITS = {
  parameters: 256,
  variables: 512,
  outputs: 64,
  copies: 800,
  expressionLength: 24_576,
  rangeLength: 10_000,
  valueSize: 4 * 2 ** 20,
  childDepth: 5,
} as const;

/** Azure stops at this many resources in one template. Busway only warns, so that any namespace can be exported. */
export const AZURE_RESOURCES_MAX = 800;
export const RESOURCES_MAX = 50_000;
export const DEPLOYMENT_DEPTH_MAX = 12;

/**
 * A step is about what a simple call takes. Evaluation holds the server's thread, so a template gets a fraction
 * of a second, and earns more with its resources up to a few seconds. One of Bicep's modules takes under 200 each.
 */
const STEPS = { first: 1_500_000, perResource: 2000, max: 6_000_000 };
const CHARACTERS_PER_STEP = 16;

export function checkSize(size: number): void {
  if (size <= LIMITS.valueSize) return;
  throw languageErrors.overLimit("characters for a value", LIMITS.valueSize, "Make it smaller.");
}

export class Budget {
  #steps = 0;
  #stepsMax = STEPS.first;
  #resources = 0;
  /** Values share their parts, so a small template can describe a huge one. Each part is measured once. */
  readonly #sizes = new WeakMap<object, number>();

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#stepsMax) throw languageErrors.tooMuchWork();
  }

  /** For work that goes through the whole of a value. */
  spendOn(value: unknown): void {
    this.spend(this.sizeOf(value) / CHARACTERS_PER_STEP);
  }

  countResource(): void {
    this.#stepsMax = Math.min(this.#stepsMax + STEPS.perResource, STEPS.max);
    if (++this.#resources <= RESOURCES_MAX) return;
    throw languageErrors.overLimit("resources in a deployment", RESOURCES_MAX, "Split it.");
  }

  /** Roughly the length of the value as JSON. A value that is too large is refused. */
  sizeOf(value: unknown): number {
    if (typeof value === "string") checkSize(value.length);
    if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length + 2 : 4;
    const known = this.#sizes.get(value);
    if (known !== undefined) return known;

    const parts = Array.isArray(value) ? value : [...Object.keys(value), ...Object.values(value)];
    this.spend(parts.length);
    let size = 2;
    for (const part of parts) {
      size += this.sizeOf(part);
      checkSize(size);
    }
    this.#sizes.set(value, size);
    return size;
  }
}
