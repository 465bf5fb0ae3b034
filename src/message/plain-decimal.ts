/** IEEE 754 decimals in the binary-integer encoding, which AMQP uses (part 1, 1.6.13) and .NET sends. */

const FORMATS = {
  4: { exponentBits: 8n, bias: 101n },
  8: { exponentBits: 10n, bias: 398n },
  16: { exponentBits: 14n, bias: 6176n },
} as const;

/** The nearest double. */
export function decimalToNumber(bytes: Buffer): number {
  const { exponentBits, bias } = FORMATS[bytes.length as keyof typeof FORMATS];
  const bits = BigInt(`0x${bytes.toString("hex")}`);
  const field = (start: bigint, length: bigint) => (bits >> start) & ((1n << length) - 1n);

  const signAt = BigInt(bytes.length * 8 - 1);
  const sign = field(signAt, 1n) === 1n ? -1 : 1;
  const combination = field(signAt - 5n, 5n);
  if (combination === 0b11111n) return Number.NaN;
  if (combination === 0b11110n) return sign * Number.POSITIVE_INFINITY;

  // After the sign, `11` moves the exponent along by two bits and puts `100` in front of the coefficient.
  const isLarge = combination >= 0b11000n;
  const exponentAt = signAt - exponentBits - (isLarge ? 2n : 0n);
  const coefficient = field(0n, exponentAt) | (isLarge ? 0b100n << exponentAt : 0n);
  return sign * Number(`${coefficient}e${field(exponentAt, exponentBits) - bias}`);
}
