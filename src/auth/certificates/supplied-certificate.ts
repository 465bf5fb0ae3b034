import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { SecureContext } from "node:tls";
import { certificateErrors, systemCode } from "../../errors/access.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import type { Log } from "../../log.ts";
import type { Clock } from "../../time/clock.ts";
import { serverContext } from "./issued-certificates.ts";

export const RECHECK_INTERVAL_MS = 1_000;

export interface CertificateFiles {
  readonly certFile: string;
  readonly keyFile: string;
}

interface Pair {
  readonly certPem: string;
  readonly keyPem: string;
}

interface LoadedPair extends Pair {
  readonly certificate: X509Certificate;
  readonly context: SecureContext;
}

/**
 * The operator's own certificate. The files are read again when a handshake needs them, at most once a
 * second. Unlike a watcher, that follows swapped symbolic links and costs an idle server nothing.
 */
export class SuppliedCertificate {
  readonly #files: CertificateFiles;
  readonly #realClock: Clock;
  readonly #log: Log;
  #loaded: LoadedPair;
  #checkedAtMs: number;
  #reportedFault: string | undefined;

  constructor(files: CertificateFiles, realClock: Clock, log: Log) {
    this.#files = files;
    this.#realClock = realClock;
    this.#log = log;
    this.#checkedAtMs = realClock.now();
    this.#loaded = loadPair(readPair(files), files, this.#checkedAtMs);
  }

  current(): Pick<LoadedPair, "certificate" | "context"> {
    const nowMs = this.#realClock.now();
    if (Math.abs(nowMs - this.#checkedAtMs) >= RECHECK_INTERVAL_MS) {
      this.#checkedAtMs = nowMs;
      this.#takeRenewal(nowMs);
    }
    return this.#loaded;
  }

  #takeRenewal(nowMs: number): void {
    try {
      const pair = readPair(this.#files);
      if (pair.certPem !== this.#loaded.certPem || pair.keyPem !== this.#loaded.keyPem) {
        this.#loaded = loadPair(pair, this.#files, nowMs);
        this.#log.info({ validTo: this.#loaded.certificate.validTo }, "Loaded the renewed TLS certificate");
      }
      this.#reportedFault = undefined;
    } catch (error) {
      const reason = toBuswayError(error).message;
      if (reason !== this.#reportedFault) this.#log.warn({ reason }, "Kept the previous TLS certificate");
      this.#reportedFault = reason;
    }
  }
}

function readPair({ certFile, keyFile }: CertificateFiles): Pair {
  return { certPem: readPem("--tls-cert", certFile), keyPem: readPem("--tls-key", keyFile) };
}

function readPem(flag: string, file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw certificateErrors.unreadable(flag, file, error);
  }
}

function loadPair(pair: Pair, { certFile, keyFile }: CertificateFiles, nowMs: number): LoadedPair {
  const certificate = parseCertificate(pair.certPem, certFile);
  if (!certificate.checkPrivateKey(parseKey(pair.keyPem, keyFile))) {
    throw certificateErrors.mismatched(certFile, keyFile);
  }
  const { validFrom, validTo } = certificate;
  if (nowMs < Date.parse(validFrom) || nowMs > Date.parse(validTo)) {
    throw certificateErrors.outOfDate(certFile, validFrom, validTo);
  }
  try {
    return { ...pair, certificate, context: serverContext(pair.certPem, pair.keyPem) };
  } catch (error) {
    if (/TOO_(?:SMALL|WEAK)$/.test(systemCode(error))) throw certificateErrors.weakKey(certFile);
    throw certificateErrors.notCertificate(certFile);
  }
}

function parseCertificate(pem: string, file: string): X509Certificate {
  try {
    return new X509Certificate(pem);
  } catch {
    throw certificateErrors.notCertificate(file);
  }
}

function parseKey(pem: string, file: string): KeyObject {
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(pem)) throw certificateErrors.encryptedKey(file);
  try {
    return createPrivateKey(pem);
  } catch {
    throw certificateErrors.notKey(file);
  }
}
