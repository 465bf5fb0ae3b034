/** Signs X.509 certificates (RFC 5280) with ECDSA on P-256, which every TLS client supports. */

import {
  createHash,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  randomBytes,
  sign,
} from "node:crypto";
import { isIPv4 } from "node:net";
import { DAY_MS } from "../../time/units.ts";
import * as der from "./der.ts";

const IDS = {
  commonName: "2.5.4.3",
  subjectKeyIdentifier: "2.5.29.14",
  keyUsage: "2.5.29.15",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  nameConstraints: "2.5.29.30",
  authorityKeyIdentifier: "2.5.29.35",
  extendedKeyUsage: "2.5.29.37",
  serverAuth: "1.3.6.1.5.5.7.3.1",
  ecdsaWithSha256: "1.2.840.10045.4.3.2",
};

const VERSION_3 = der.taggedItems(0, der.integer(Buffer.of(2)));
const ALGORITHM = der.sequence(der.objectId(IDS.ecdsaWithSha256));
const USAGE_DIGITAL_SIGNATURE = der.bitString(Buffer.of(0b1000_0000), 7);
const USAGE_CERTIFICATE_AND_CRL_SIGNING = der.bitString(Buffer.of(0b0000_0110), 1);
const DNS_NAME_TAG = 2;
const IP_ADDRESS_TAG = 7;

/** Covers a client whose clock is behind, or set to the wrong zone. */
const BACKDATING_MS = DAY_MS;

export interface Party {
  readonly commonName: string;
  readonly privateKey: KeyObject;
  publicKeyInfo?: Buffer;
}

export interface CertificateRequest {
  readonly subject: Party;
  readonly issuer: Party;
  readonly extensions: readonly Buffer[];
  readonly nowMs: number;
  readonly expiresAtMs: number;
}

export function newParty(commonName: string): Party {
  return { commonName, privateKey: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey };
}

export function keyPem({ privateKey }: Party): string {
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** Returns the certificate as PEM. */
export function signCertificate({
  subject,
  issuer,
  extensions,
  nowMs,
  expiresAtMs,
}: CertificateRequest): string {
  const keyIds = [
    extension(IDS.subjectKeyIdentifier, der.octetString(keyId(subject))),
    extension(IDS.authorityKeyIdentifier, der.sequence(der.taggedBytes(0, keyId(issuer)))),
  ];
  // The first byte keeps the number positive, and its encoding the shortest.
  const serialNumber = Buffer.concat([Buffer.of(1), randomBytes(15)]);
  const body = der.sequence(
    VERSION_3,
    der.integer(serialNumber),
    ALGORITHM,
    distinguishedName(issuer),
    der.sequence(der.time(nowMs - BACKDATING_MS), der.time(expiresAtMs)),
    distinguishedName(subject),
    publicKeyInfo(subject),
    der.taggedItems(3, der.sequence(...extensions, ...keyIds)),
  );
  const signature = der.bitString(sign("sha256", body, issuer.privateKey));
  const lines = der
    .sequence(body, ALGORITHM, signature)
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

/**
 * An authority for TLS servers at these addresses, at these names and under them. A kind of name that has
 * no entry is unconstrained, so `hosts` must hold both a name and an address.
 */
export function authorityExtensions(hosts: readonly string[], authoritiesBelow: number): Buffer[] {
  const subtrees = hosts.map((host) => der.sequence(subtreeBase(host)));
  return [
    critical(IDS.basicConstraints, der.sequence(der.TRUE, der.integer(Buffer.of(authoritiesBelow)))),
    critical(IDS.keyUsage, USAGE_CERTIFICATE_AND_CRL_SIGNING),
    critical(IDS.nameConstraints, der.sequence(der.taggedItems(0, ...subtrees))),
    forServersOnly(),
  ];
}

export function serverExtensions(hosts: readonly string[]): Buffer[] {
  return [
    critical(IDS.basicConstraints, der.sequence()),
    critical(IDS.keyUsage, USAGE_DIGITAL_SIGNATURE),
    extension(IDS.subjectAltName, der.sequence(...hosts.map(generalName))),
    forServersOnly(),
  ];
}

function forServersOnly(): Buffer {
  return extension(IDS.extendedKeyUsage, der.sequence(der.objectId(IDS.serverAuth)));
}

function extension(id: string, value: Buffer): Buffer {
  return der.sequence(der.objectId(id), der.octetString(value));
}

function critical(id: string, value: Buffer): Buffer {
  return der.sequence(der.objectId(id), der.TRUE, der.octetString(value));
}

function distinguishedName({ commonName }: Party): Buffer {
  return der.sequence(der.setOfOne(der.sequence(der.objectId(IDS.commonName), der.utf8String(commonName))));
}

/** Kept, since OpenSSL's encoder is slow, and each certificate asks three times. */
function publicKeyInfo(party: Party): Buffer {
  party.publicKeyInfo ??= createPublicKey(party.privateKey).export({ type: "spki", format: "der" });
  return party.publicKeyInfo;
}

function keyId(party: Party): Buffer {
  return createHash("sha256").update(publicKeyInfo(party)).digest().subarray(0, 20);
}

/** The host has been checked, and Node's test for IPv6 takes milliseconds to compile. */
function isAddress(host: string): boolean {
  return isIPv4(host) || host.includes(":");
}

function generalName(host: string): Buffer {
  if (isAddress(host)) return der.taggedBytes(IP_ADDRESS_TAG, addressBytes(host));
  return der.taggedBytes(DNS_NAME_TAG, Buffer.from(host));
}

/** In a constraint, an address is followed by its mask. */
function subtreeBase(host: string): Buffer {
  if (!isAddress(host)) return generalName(host);
  const address = addressBytes(host);
  return der.taggedBytes(IP_ADDRESS_TAG, Buffer.concat([address, Buffer.alloc(address.length, 0xff)]));
}

/** An IPv6 address is as a URL writes it: groups in hexadecimal, with one run of zeros left out. */
function addressBytes(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split(".").map(Number));
  const toHex = (groups: string) => groups.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, "0"));
  const [head = "", tail = ""] = address.split("::").map(toHex);
  return Buffer.from(head.padEnd(32 - tail.length, "0") + tail, "hex");
}
