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
const RESOURCES_MAX = 50_000;
export const DEPLOYMENT_DEPTH_MAX = 12;
/** Of a resource's name, type or id. */
const NAME_LENGTH_MAX = 4096;
/** Steps bound an evaluation far sooner. This ends one whose work they fail to count. */
export const EVALUATION_MS_MAX = 60_000;

/**
 * A step is about what a simple call takes. Evaluation holds the server's thread, so a template gets a fraction
 * of a second, and earns more with its resources up to a few seconds. One of Bicep's modules takes under 200 each.
 */
const STEPS = { first: 1_500_000, perResource: 2000, max: 6_000_000 };
const CHARACTERS_PER_STEP = 16;
const COMPARISONS_PER_STEP = 1024;

export function checkName({ length }: string): void {
  if (length <= NAME_LENGTH_MAX) return;
  throw languageErrors.overLimit("characters for a name, type or id", NAME_LENGTH_MAX, "Make it shorter.");
}

export function checkSize(size: number): void {
  if (size <= LIMITS.valueSize) return;
  throw languageErrors.overLimit("characters for a value", LIMITS.valueSize, "Make it smaller.");
}

export class Budget {
  #steps = 0;
  #stepsMax = STEPS.first;
  #stretchStart = 0;
  #resources = 0;
  /** Values share their parts, so a small template can describe a huge one. Each part is measured once. */
  readonly #sizes = new WeakMap<object, number>();

  spend(steps: number): void {
    this.#steps += steps;
    const isOver = this.#steps > this.#stepsMax || this.#steps - this.#stretchStart > STEPS.first;
    if (isOver) throw languageErrors.tooMuchWork();
  }

  /** What many resources have earned is theirs to share, and no single part of the template may use it up. */
  beginStretch(): void {
    this.#stretchStart = this.#steps;
  }

  /** At worst, the part nearly matches at every place in the text. */
  spendOnSearch(text: string, part: string): void {
    this.spend((Math.max(text.length - part.length, 0) * part.length) / COMPARISONS_PER_STEP);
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
