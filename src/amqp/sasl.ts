/** The SASL frames of AMQP 1.0 (5.3.3) that a server reads and writes. */

import { Descriptor } from "./codes.ts";
import type { Encoder } from "./encoder.ts";
import type { FieldReader } from "./field-reader.ts";
import { required } from "./protocol-error.ts";
import { array, described, list, symbol, ubyte } from "./values.ts";

/** .NET knows only MSSBCBS, which means: anonymous for now, with tokens to follow on `$cbs`. */
const MECHANISMS = ["MSSBCBS", "ANONYMOUS", "PLAIN"];

export interface SaslInit {
  readonly mechanism: string;
  readonly response: Buffer | undefined;
  readonly hostname: string | undefined;
}

export interface PlainCredentials {
  readonly user: string;
  readonly password: string;
  readonly hostname: string | undefined;
}

export function readSaslInit(fields: FieldReader): SaslInit {
  return {
    mechanism: required(fields.text(), "mechanism"),
    response: fields.binary(),
    hostname: fields.text(),
  };
}

export function isOffered(mechanism: string): boolean {
  return MECHANISMS.includes(mechanism);
}

/** RFC 4616: an optional identity, the user and the password, with a NUL between each. */
export function plainCredentials(response: Buffer, hostname: string | undefined): PlainCredentials {
  const [, user = "", password = ""] = response.toString().split("\0");
  return { user, password, hostname };
}

export function writeSaslMechanisms(encoder: Encoder): void {
  encoder.value(described(Descriptor.saslMechanisms, list([array("symbol", MECHANISMS.map(symbol))])));
}

export function writeEmptyChallenge(encoder: Encoder): void {
  encoder.value(described(Descriptor.saslChallenge, list([Buffer.alloc(0)])));
}

export function writeSaslOutcome(encoder: Encoder, isAccepted: boolean): void {
  encoder.value(described(Descriptor.saslOutcome, list([ubyte(isAccepted ? 0 : 1), null])));
}
