/** A linear model that learns as it goes, and remembers how wrong it has been. */

/** An hour's lesson fades to a third in three weeks. */
const RETENTION = 0.998;
/** Holds a weight near 0 until there is evidence for it, and keeps the sums solvable on a constant load. */
const RIDGE = 0.5;
const SWEEPS = 2;
/** Two weeks of hours. */
const ERRORS_KEPT = 336;
/** Assumed until there are real ones: a load that may rise by a third. */
const FIRST_ERRORS = [-0.1, 0, 0, 0.1, 0.2, 0.3];

export class Regression {
  readonly #size: number;
  readonly #weights: Float64Array;
  /** The normal equations: sums of the features' products with each other, and with the outcome. */
  readonly #products: Float64Array;
  readonly #moments: Float64Array;
  readonly #errors = new Float64Array(ERRORS_KEPT).fill(-Infinity);
  #errorCount = FIRST_ERRORS.length;

  constructor(size: number) {
    this.#size = size;
    this.#weights = new Float64Array(size);
    this.#products = new Float64Array(size * size);
    this.#moments = new Float64Array(size);
    this.#errors.set(FIRST_ERRORS);
  }

  predict(features: Float64Array): number {
    return this.#dot(features, 0);
  }

  /** The share of past outcomes that exceeded their prediction by more than this. */
  chanceOfErrorOver(margin: number): number {
    const errors = this.#errors;
    let over = 0;
    for (let index = 0; index < ERRORS_KEPT; index++) if ((errors[index] as number) > margin) over++;
    return over / Math.min(this.#errorCount, ERRORS_KEPT);
  }

  learn(features: Float64Array, outcome: number): void {
    this.#errors[this.#errorCount++ % ERRORS_KEPT] = outcome - this.predict(features);
    const size = this.#size;
    const products = this.#products;
    for (let row = 0; row < size; row++) {
      const feature = features[row] as number;
      this.#moments[row] = (this.#moments[row] as number) * RETENTION + feature * outcome;
      for (let column = 0, at = row * size; column < size; column++, at++) {
        products[at] = (products[at] as number) * RETENTION + feature * (features[column] as number);
      }
    }
    for (let sweep = 0; sweep < SWEEPS; sweep++) this.#sweep();
  }

  /** Gauss-Seidel. One lesson moves the solution little, so a few sweeps from the last one follow it. */
  #sweep(): void {
    const size = this.#size;
    for (let row = 0; row < size; row++) {
      this.#weights[row] = 0;
      const unexplained = (this.#moments[row] as number) - this.#dot(this.#products, row * size);
      this.#weights[row] = unexplained / ((this.#products[row * size + row] as number) + RIDGE);
    }
  }

  #dot(values: Float64Array, offset: number): number {
    let sum = 0;
    for (let index = 0; index < this.#size; index++) {
      sum += (this.#weights[index] as number) * (values[offset + index] as number);
    }
    return sum;
  }
}
