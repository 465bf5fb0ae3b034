/** Finds the recipes that trade cost against overload best. It draws no random number and reads no clock. */

import type { Load } from "../loads/load.ts";
import { Floors } from "./floors.ts";
import type { Frame } from "./frame.ts";
import type { Loss } from "./goal.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { quickPolicy } from "./quick-policy.ts";
import { CHOICES, FIRST_RECIPE, type Knob, type Recipe } from "./recipe.ts";

const PASSES_MAX = 3;

export interface Trial extends Outcome {
  readonly recipe: Recipe;
  readonly floors: Uint8Array;
}

export class Search {
  readonly #frame: Frame;
  readonly #load: Load;
  readonly #floors: Floors;
  readonly #trials = new Map<string, Trial>();

  constructor(frame: Frame, load: Load) {
    this.#frame = frame;
    this.#load = load;
    this.#floors = new Floors(load, frame.timeZone, frame.sizes, frame.startsMax);
    // The schedule's two knobs do little one at a time, so all their pairs are tried first.
    for (const pattern of CHOICES.pattern) {
      for (const floorExcess of CHOICES.floorExcess) this.#try({ ...FIRST_RECIPE, pattern, floorExcess });
    }
  }

  get trialCount(): number {
    return this.#trials.size;
  }

  /** From the best so far, it turns one knob at a time for as long as that helps. */
  descend(loss: Loss): Trial {
    let best = this.best(loss);
    for (let pass = 0; pass < PASSES_MAX; pass++) {
      const before = best;
      for (const knob of Object.keys(CHOICES) as Knob[]) {
        for (const value of CHOICES[knob]) {
          const trial = this.#try({ ...best.recipe, [knob]: value });
          if (loss(trial) < loss(best)) best = trial;
        }
      }
      if (best === before) break;
    }
    return best;
  }

  best(loss: Loss): Trial {
    return [...this.#trials.values()].reduce((best, trial) => (loss(trial) < loss(best) ? trial : best));
  }

  /** Those that nothing cheaper beats, from the cheapest up. */
  frontier(): Trial[] {
    const byCost = [...this.#trials.values()].sort(
      (one, other) => one.unitHours - other.unitHours || one.risk - other.risk,
    );
    const frontier: Trial[] = [];
    for (const trial of byCost) if (trial.risk < (frontier.at(-1)?.risk ?? Infinity)) frontier.push(trial);
    return frontier;
  }

  #try(recipe: Recipe): Trial {
    const floors = this.#floors.of(recipe);
    const key = JSON.stringify({ ...recipe, pattern: floors.join(""), floorExcess: undefined });
    const known = this.#trials.get(key);
    if (known) return known;

    const candidate = { frame: this.#frame, recipe, floors, hourOfWeek: this.#floors.hourOfWeek };
    const outcome = outcomeOf(this.#load, this.#frame, (each) => quickPolicy(candidate, each));
    const trial = { recipe, floors, ...outcome };
    this.#trials.set(key, trial);
    return trial;
  }
}
