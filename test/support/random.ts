export function seededRandom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const below = (bound: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
  const pick = (items) => items[below(items.length)];
  const weighted = (choices) => pick(choices.flatMap(([weight, choice]) => Array(weight).fill(choice)));
  return { below, pick, weighted };
}
