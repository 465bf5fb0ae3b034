/** .NET's `decimal`, and the IEEE 754 bytes in which AMQP carries it. */

import { ruleFailures } from "../../errors/rules.ts";

/** `units / 10^scale`, with at most 96 bits of units and 28 decimal places. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

const UNITS_LIMIT = 2n ** 96n;
const SCALE_MAX = 28;
/** A 128-bit decimal has 34 digits, so beyond this scale every one rounds to zero. */
const SCALE_VANISHING = 64;

/** By length in bytes. AMQP uses the binary integer encoding (AMQP 1.0, 1.6.13). */
const DECIMAL128 = { exponentBits: 14, bias: 6176 };
const FORMATS = new Map([
  [4, { exponentBits: 8, bias: 101 }],
  [8, { exponentBits: 10, bias: 398 }],
  [16, DECIMAL128],
]);

const tenTo = (power: number) => 10n ** BigInt(power);
const magnitude = (value: bigint) => (value < 0n ? -value : value);

/** Halves go to the even neighbour. */
function divideRounding(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = 2n * magnitude(dividend % divisor) - magnitude(divisor);
  if (excess < 0n || (excess === 0n && quotient % 2n === 0n)) return quotient;
  return dividend < 0n === divisor < 0n ? quotient + 1n : quotient - 1n;
}

/** The quotient with as many of the wanted places as fit, or undefined when even its whole part does not. */
function nearest(dividend: bigint, divisor: bigint, scaleWanted: number): Decimal | undefined {
  for (let scale = Math.min(scaleWanted, SCALE_MAX); scale >= 0; scale--) {
    const units = divideRounding(dividend * tenTo(scale), divisor);
    if (magnitude(units) < UNITS_LIMIT) return { units, scale };
  }
  return undefined;
}

function fromParts(units: bigint, scale: number): Decimal | undefined {
  if (scale >= 0) return nearest(units, tenTo(Math.min(scale, SCALE_VANISHING)), scale);
  return nearest(units * tenTo(Math.min(-scale, SCALE_VANISHING)), 1n, 0);
}

function inRange(decimal: Decimal | undefined): Decimal {
  if (decimal === undefined) throw ruleFailures.outOfRange("a Decimal");
  return decimal;
}

/** Both operands' units at their common scale. */
export function alignDecimals(left: Decimal, right: Decimal): [left: bigint, right: bigint, scale: number] {
  const scale = Math.max(left.scale, right.scale);
  return [left.units * tenTo(scale - left.scale), right.units * tenTo(scale - right.scale), scale];
}

function withoutTrailingZeros({ units, scale }: Decimal): Decimal {
  while (scale > 0 && units % 10n === 0n) {
    units /= 10n;
    scale--;
  }
  return { units, scale };
}

export function calculateDecimal(
  operator: "+" | "-" | "*" | "/" | "%",
  left: Decimal,
  right: Decimal,
): Decimal {
  if (operator === "*") return inRange(fromParts(left.units * right.units, left.scale + right.scale));
  const [a, b, scale] = alignDecimals(left, right);
  if (operator === "+") return inRange(fromParts(a + b, scale));
  if (operator === "-") return inRange(fromParts(a - b, scale));
  if (b === 0n) throw ruleFailures.divideByZero();
  if (operator === "%") return inRange(fromParts(a % b, scale));
  return withoutTrailingZeros(inRange(nearest(a, b, SCALE_MAX)));
}

export function roundDecimal({ units, scale }: Decimal): bigint {
  return divideRounding(units, tenTo(scale));
}

export function formatDecimal({ units, scale }: Decimal): string {
  const digits = String(magnitude(units)).padStart(scale + 1, "0");
  const sign = units < 0n ? "-" : "";
  return scale === 0 ? sign + digits : `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function parseDecimal(text: string): Decimal {
  const parts = /^([+-]?\d{1,32})(?:\.(\d{0,32}))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (parts === null) throw ruleFailures.notANumber();
  const [, whole, fraction = "", exponent = "0"] = parts;
  return inRange(fromParts(BigInt(whole + fraction), fraction.length - Number(exponent)));
}

/** Undefined for what .NET cannot hold: infinities, NaN and numbers too large. */
export function decodeDecimal(bytes: Buffer): Decimal | undefined {
  const format = FORMATS.get(bytes.length);
  if (format === undefined) return undefined;
  const width = bytes.length * 8;
  const bits = BigInt(`0x${bytes.toString("hex")}`);
  const marker = BigInt.asUintN(4, bits >> BigInt(width - 5));
  if (marker === 0b1111n) return undefined;

  // After the sign, `11` moves the exponent down two bits and stands for a leading `100` of the coefficient.
  const isLarge = marker >= 0b1100n;
  const coefficientBits = width - 1 - format.exponentBits - (isLarge ? 2 : 0);
  const leading = isLarge ? 0b100n << BigInt(coefficientBits) : 0n;
  const coefficient = leading | BigInt.asUintN(coefficientBits, bits);
  const exponent = Number(BigInt.asUintN(format.exponentBits, bits >> BigInt(coefficientBits)));
  const isNegative = bits >> BigInt(width - 1) === 1n;
  return fromParts(isNegative ? -coefficient : coefficient, format.bias - exponent);
}

export function encodeDecimal128({ units, scale }: Decimal): Buffer {
  const sign = units < 0n ? 1n << 127n : 0n;
  const exponent = BigInt(DECIMAL128.bias - scale) << BigInt(127 - DECIMAL128.exponentBits);
  return Buffer.from((sign | exponent | magnitude(units)).toString(16).padStart(32, "0"), "hex");
}
