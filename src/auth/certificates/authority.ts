/**
 * A certificate authority on disk that can vouch for a fixed set of hosts and no others.
 *
 * Java ignores the name constraints of a certificate that it trusts directly. So the trusted root signs one
 * constrained intermediate and its key is then forgotten: the only key on disk is one that every verifier limits.
 */

import { createPrivateKey, randomBytes, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { certificateErrors, systemCode } from "../../errors/access.ts";
import { DAY_MS } from "../../time/units.ts";
import { authorityExtensions, keyPem, newParty, type Party, signCertificate } from "./x509.ts";

const LIFETIME_MS = 20 * 365 * DAY_MS;
const ROOT_FILE = "ca.crt";
const ISSUER_FILE = "issuer.pem";

/** The text of an authority's two files. */
export interface AuthorityFiles {
  readonly rootPem: string;
  readonly issuerWithKey: string;
}

export interface Authority extends AuthorityFiles {
  readonly hosts: readonly string[];
  /** The root, which clients trust. */
  readonly rootFile: string;
  readonly issuer: Party;
  readonly issuerPem: string;
}

/** If the folder is not there yet, it is made with the given files, or with a new authority. */
export async function openAuthority(
  folder: string,
  hosts: readonly string[],
  nowMs: number,
  given?: AuthorityFiles,
): Promise<Authority> {
  const rootFile = join(folder, ROOT_FILE);
  let files: string[];
  try {
    if (!existsSync(folder)) await saveAuthority(folder, given ?? newAuthority(hosts, nowMs));
    files = await Promise.all([rootFile, join(folder, ISSUER_FILE)].map(readIfPresent));
  } catch (error) {
    throw certificateErrors.folderUnusable(folder, error);
  }

  const [rootPem = "", issuerWithKey = ""] = files;
  const parsed = parseIssuer(rootPem, issuerWithKey);
  if (!parsed) throw certificateErrors.authorityUnusable(folder, "damaged");
  const { certificate, issuer } = parsed;
  if (Date.parse(certificate.validTo) <= nowMs) throw certificateErrors.authorityUnusable(folder, "expired");
  return { hosts, rootFile, rootPem, issuerWithKey, issuer, issuerPem: certificate.toString() };
}

async function readIfPresent(file: string): Promise<string> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if (systemCode(error) === "ENOENT") return "";
    throw error;
  }
}

function parseIssuer(rootPem: string, issuerWithKey: string) {
  try {
    const certificate = new X509Certificate(issuerWithKey);
    const privateKey = createPrivateKey(issuerWithKey);
    const root = new X509Certificate(rootPem);
    if (!certificate.checkPrivateKey(privateKey) || !certificate.verify(root.publicKey)) return undefined;
    return { certificate, issuer: { commonName: certificate.subject.replace("CN=", ""), privateKey } };
  } catch {
    return undefined;
  }
}

function newAuthority(hosts: readonly string[], nowMs: number): AuthorityFiles {
  // Trust stores look an authority up by name, and may hold those of several machines.
  const id = randomBytes(4).toString("hex");
  const root = newParty(`Busway root ${id}`);
  const issuer = newParty(`Busway issuer ${id}`);
  const terms = { issuer: root, nowMs, expiresAtMs: nowMs + LIFETIME_MS };
  const rootPem = signCertificate({ ...terms, subject: root, extensions: authorityExtensions(hosts, 1) });
  const issuerPem = signCertificate({ ...terms, subject: issuer, extensions: authorityExtensions(hosts, 0) });
  return { rootPem, issuerWithKey: issuerPem + keyPem(issuer) };
}

/** The folder appears whole or not at all. Of several processes that start at once, the first to rename wins. */
async function saveAuthority(folder: string, { rootPem, issuerWithKey }: AuthorityFiles): Promise<void> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    await Promise.all([
      writeFile(join(draft, ROOT_FILE), rootPem, { flush: true }),
      writeFile(join(draft, ISSUER_FILE), issuerWithKey, { flush: true, mode: 0o600 }),
    ]);
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
}
