/** Chooses the certificate that answers each TLS handshake. */

import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { isIP, isIPv6 } from "node:net";
import { dirname, join } from "node:path";
import type { SecureContext } from "node:tls";
import { certificateErrors } from "../../errors/access.ts";
import type { Log } from "../../log.ts";
import type { Clock } from "../../time/clock.ts";
import { isLoopback } from "../loopback.ts";
import { type Authority, type AuthorityFiles, openAuthority } from "./authority.ts";
import { IssuedCertificates, isHostName } from "./issued-certificates.ts";
import { type CertificateFiles, SuppliedCertificate } from "./supplied-certificate.ts";

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1"];

export interface CertificateOptions {
  /** The user's folder, from `userFolder()`. */
  readonly folder: string;
  /** The host of each `--public-url`. The names under it are served too. */
  readonly publicHosts?: readonly string[];
  /** From `--tls-cert` and `--tls-key`. They take the place of an authority for the public hosts. */
  readonly files?: CertificateFiles;
  /** In a cluster: offers this machine's authority for some public hosts, and gives the one that all nodes use. */
  agreeOn?(hostsId: string, offered: AuthorityFiles): Promise<AuthorityFiles>;
  readonly realClock: Clock;
  readonly log: Log;
}

/** Holds no timer or handle, so it needs no closing. */
export interface Certificates {
  /** What a client must trust to accept every certificate that Busway makes. It is on disk. */
  readonly caFile: string;
  /** A client that dials an address sends no name, so the address it reached stands in. */
  contextFor(serverName: string | undefined, localAddress: string): SecureContext;
}

export async function openCertificates(options: CertificateOptions): Promise<Certificates> {
  const { files, realClock, log } = options;
  const supplied = files && new SuppliedCertificate(files, realClock, log);
  const publicHosts = supplied ? [] : normalizeHosts(options.publicHosts ?? []);
  const folder = join(options.folder, "authorities");
  const local = await openAuthority(join(folder, "local"), LOOPBACK_HOSTS, realClock.now());
  const localCertificates = new IssuedCertificates(local, realClock);

  if (supplied) {
    return {
      caFile: local.rootFile,
      contextFor(serverName) {
        const { certificate, context } = supplied.current();
        const needsLocal = serverName && isLoopback(serverName) && !certificate.checkHost(serverName);
        return needsLocal ? localCertificates.contextFor(serverName) : context;
      },
    };
  }
  if (publicHosts.length === 0) {
    return { caFile: local.rootFile, contextFor: (serverName) => localCertificates.contextFor(serverName) };
  }

  // Other hosts get an authority of their own: the one that the user already trusts is never widened.
  const named = await openPublicAuthority(folder, publicHosts, options);
  const publicCertificates = new IssuedCertificates(named, realClock);
  return {
    caFile: await bundleRoots(named, local),
    contextFor(serverName, localAddress) {
      const isLocal = isLoopback(serverName ?? localAddress);
      return (isLocal ? localCertificates : publicCertificates).contextFor(serverName);
    },
  };
}

async function openPublicAuthority(
  folder: string,
  publicHosts: readonly string[],
  { agreeOn, realClock }: CertificateOptions,
): Promise<Authority> {
  const hosts = [...publicHosts, ...LOOPBACK_HOSTS];
  const hostsId = fingerprint(publicHosts.join(" "));
  const own = await openAuthority(join(folder, `public-${hostsId}`), hosts, realClock.now());
  const agreed = await agreeOn?.(hostsId, { rootPem: own.rootPem, issuerWithKey: own.issuerWithKey });
  if (!agreed || agreed.rootPem === own.rootPem) return own;
  return openAuthority(
    join(folder, `cluster-${fingerprint(agreed.rootPem)}`),
    hosts,
    realClock.now(),
    agreed,
  );
}

/** Sorted, so that the same hosts always find the same authority. */
function normalizeHosts(hosts: readonly string[]): string[] {
  // The usual host is spared Node's test for IPv6, which takes milliseconds to compile.
  const normalized = hosts
    .filter((host) => host !== "localhost")
    .map((host) => {
      const url = `https://${isIPv6(host) ? `[${host}]` : host}`;
      const name = URL.canParse(url) ? new URL(url).hostname.replace(/^\[|[\].]$/g, "") : "";
      if (!isIP(name) && !isHostName(name)) throw certificateErrors.badName(host);
      return name;
    });
  return [...new Set(normalized)].filter((host) => !isLoopback(host)).sort();
}

function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** One file with both roots. It is named for its content, so it is never stale. */
async function bundleRoots(named: Authority, local: Authority): Promise<string> {
  const folder = dirname(named.rootFile);
  const file = join(folder, `with-local-${fingerprint(local.rootPem)}.crt`);
  if (existsSync(file)) return file;
  try {
    const draft = join(folder, `draft-${randomUUID()}`);
    await writeFile(draft, named.rootPem + local.rootPem, { flush: true });
    await rename(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw certificateErrors.folderUnusable(folder, error);
  }
  return file;
}
