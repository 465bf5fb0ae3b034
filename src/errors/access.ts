/** Refusals of credentials and connections, and faults in the set-up of certificates and ports. */

import { argument, BuswayError, setup } from "./busway-error.ts";

const unauthorized = (text: string) => new BuswayError("unauthorized", text);

/** Keeps a name that the user typed on one line, with no control character in it. */
const quoted = (text: string) => JSON.stringify(text).replaceAll("\\\\", "\\");

/** The system's short name for a failure, such as `EACCES`. */
export function systemCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "unknown error";
}

export const credentialErrors = {
  tooLong: (lengthMax: number) =>
    unauthorized(`MalformedToken: The credential is longer than ${lengthMax} characters.`),
  unrecognized: () =>
    unauthorized("MalformedToken: The token is neither a shared access signature nor a JSON Web Token."),
  malformedSas: (field: string) =>
    unauthorized(`MalformedToken: The shared access signature needs one valid '${field}' field.`),
  invalidSignature: () => unauthorized("InvalidSignature: The token has an invalid signature."),
  expired: (expiresAtMs: number) =>
    unauthorized(
      `ExpiredToken: The token is expired. Expiration time: '${new Date(expiresAtMs).toISOString()}'.`,
    ),
  wrongPassword: () =>
    unauthorized("InvalidSignature: The namespace has no authorization rule with this name and key."),
  untrustedIssuer: () =>
    unauthorized("InvalidIssuer: The token's issuer is not one that this namespace trusts."),
  wrongAudience: (audience: string) =>
    unauthorized(`InvalidAudience: The token was not issued for '${audience}'.`),
  invalidClaim: (claim: string) =>
    unauthorized(`MalformedToken: The token's '${claim}' claim is missing or not valid.`),
  noRole: (namespace: string) =>
    unauthorized(
      `Unauthorized access. The token's 'roles' claim has no role for the namespace '${namespace}', ` +
        `such as 'Azure Service Bus Data Owner@${namespace}'.`,
    ),
  issuerUnavailable: () =>
    new BuswayError("serverBusy", "The signing keys of the token's issuer cannot be fetched. Please retry."),
  unknownRole: (role: string) => argument(`There is no role ${quoted(role)}. Use Owner, Sender or Receiver.`),
  badLifetime: (daysMax: number) =>
    new BuswayError("outOfRange", `A token's lifetime must be between one second and ${daysMax} days.`),
  badEntityScope: (lengthMax: number) =>
    argument(`A token's entity must be a path of 1 to ${lengthMax} characters.`),
  badIssuerUrl: (url: string) =>
    setup(
      `The OpenID issuer ${quoted(url)} cannot be used. Give its https:// address as its tokens state it ` +
        "(http:// is accepted on loopback only).",
    ),
};

export const certificateErrors = {
  folderUnusable: (folder: string, cause: unknown) =>
    setup(
      `Cannot keep the certificate authority in ${quoted(folder)} (${systemCode(cause)}). ` +
        "Set BUSWAY_HOME to a folder that you can write.",
      cause,
    ),
  authorityUnusable: (folder: string, state: "damaged" | "expired") =>
    setup(
      `The certificate authority in ${quoted(folder)} is ${state}. ` +
        "Delete that folder, start again and trust the new authority.",
    ),
  badName: (name: string) =>
    setup(`No certificate can be made for ${quoted(name)}. Give --public-url a host name or an IP address.`),
  unreadable: (flag: string, file: string, cause: unknown) =>
    setup(
      `Cannot read ${flag} ${quoted(file)} (${systemCode(cause)}). Check its path and permissions.`,
      cause,
    ),
  notCertificate: (file: string) =>
    setup(
      `--tls-cert ${quoted(file)} holds no whole certificate chain. Give a PEM file, the server's certificate first.`,
    ),
  notKey: (file: string) =>
    setup(`--tls-key ${quoted(file)} holds no private key. Give the certificate's key as a PEM file.`),
  encryptedKey: (file: string) =>
    setup(`--tls-key ${quoted(file)} is protected by a passphrase. Decrypt it with "openssl pkey".`),
  weakKey: (file: string) =>
    setup(`--tls-cert ${quoted(file)} has a key or signature too weak for TLS. Have it issued again.`),
  mismatched: (certFile: string, keyFile: string) =>
    setup(
      `--tls-key ${quoted(keyFile)} is not the key of the first certificate in ${quoted(certFile)}. ` +
        "Give the pair that was issued together, with the server's certificate first.",
    ),
  outOfDate: (file: string, validFrom: string, validTo: string) =>
    setup(
      `--tls-cert ${quoted(file)} is valid only from ${validFrom} to ${validTo}. Give a current certificate.`,
    ),
};

const LISTEN_ADVICE: Record<string, string> = {
  EADDRINUSE: "the port is in use. Stop the program that holds it, or choose another with --port",
  EACCES: "this user may not open that port. Choose another, above 1023, with --port",
  EADDRNOTAVAIL: "this machine has no such address. Give --host one of its own, or 0.0.0.0 for all",
  ENOTFOUND: "that name is unknown. Give --host an address of this machine, or 0.0.0.0 for all",
  ERR_SOCKET_BAD_PORT: "there is no such port. Give --port a number from 0 to 65535",
};

export const transportErrors = {
  cannotListen: (host: string, port: number, cause: unknown) => {
    const advice = LISTEN_ADVICE[systemCode(cause)] ?? `${systemCode(cause)}. Check --host and --port`;
    return setup(`Cannot listen on port ${port} of ${quoted(host)}: ${advice}.`, cause);
  },
  badTrustedProxy: (text: string) =>
    setup(
      `--trusted-proxy ${quoted(text)} is not an address. Give one such as 10.0.0.5, or a range such as 10.0.0.0/24.`,
    ),
  tlsRequired: () => unauthorized("TLS is required off loopback. Connect with https://, wss:// or amqps://."),
  foreignOrigin: () => unauthorized("Pages of another origin may not use this server."),
  tooManyStrangers: () =>
    new BuswayError(
      "serverBusy",
      "Connections that have shown no credential hold too much of the server. Connect again, and sign in first.",
    ),
  tooManyConnections: (countMax: number) =>
    new BuswayError(
      "serverBusy",
      `The server has its limit of ${countMax} HTTP connections. Try again later.`,
    ),
  tooManyPipelined: (countMax: number) =>
    new BuswayError("serverBusy", `At most ${countMax} requests may wait behind another on one connection.`),
  noSubprotocol: () =>
    new BuswayError("argument", "An AMQP WebSocket must offer the subprotocol 'amqp' or 'AMQPWSB10'."),
};
