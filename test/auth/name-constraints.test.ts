/** Even someone who steals the authority's key cannot pose as another site, whichever language verifies. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkServerIdentity, connect } from "node:tls";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { openAuthority } from "../../src/auth/certificates/authority.ts";
import { keyPem, newParty, serverExtensions, signCertificate } from "../../src/auth/certificates/x509.ts";
import { serveTls, temporaryFolder } from "./support.ts";

const CASES = [
  { host: "localhost", verdict: "accepted" },
  { host: "sales.localhost", verdict: "accepted" },
  { host: "127.0.0.1", verdict: "accepted" },
  { host: "bank.example", verdict: "rejected" },
  { host: "notlocalhost", verdict: "rejected" },
  { host: "192.0.2.1", verdict: "rejected" },
  { host: "bank.example", names: ["localhost", "bank.example"], verdict: "rejected" },
  // Some clients fall back on the common name of a certificate that lists no DNS name.
  { host: "bank.example", commonName: "bank.example", names: ["127.0.0.1"], verdict: "rejected" },
];

async function setUp() {
  const folder = temporaryFolder();
  const nowMs = Date.now();
  const authority = await openAuthority(join(folder, "ca"), ["localhost", "127.0.0.1", "::1"], nowMs);
  const sites = CASES.map(async ({ host, commonName = "Busway server", names = [host] }, index) => {
    const subject = newParty(commonName);
    const terms = { subject, issuer: authority.issuer, nowMs, expiresAtMs: nowMs + 3_600_000 };
    const chain = signCertificate({ ...terms, extensions: serverExtensions(names) }) + authority.issuerPem;
    const chainFile = join(folder, `${index}.pem`);
    writeFileSync(chainFile, chain);
    return { host, chainFile, port: await serveTls(chain, keyPem(subject)) };
  });
  return { authority, sites: await Promise.all(sites) };
}

const run = promisify(execFile);
const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const verdicts = CASES.map(({ verdict }) => verdict);

async function skipWithout(program, skip) {
  const failure = await run(program, ["version"]).catch((error) => error);
  if (failure.code === "ENOENT") skip(`${program} is not installed`);
}

test("Node", async () => {
  const { authority, sites } = await setUp();
  const outcomes = sites.map(({ host, port }) => {
    const options = {
      ca: authority.rootPem,
      checkServerIdentity: (_, peer) => checkServerIdentity(host, peer),
    };
    const client = connect(port, "127.0.0.1", options);
    return once(client, "secureConnect")
      .then(() => "accepted")
      .catch((error) => error.message.replace("permitted subtree violation", "rejected"))
      .finally(() => client.destroy());
  });
  expect(await Promise.all(outcomes)).toEqual(verdicts);
});

test("openssl verify -x509_strict", async ({ skip }) => {
  await skipWithout("openssl", skip);
  const { authority, sites } = await setUp();
  const strict = ["verify", "-x509_strict", "-purpose", "sslserver", "-CAfile", authority.rootFile];
  const outcomes = sites.map(({ chainFile }) =>
    run("openssl", [...strict, "-untrusted", chainFile, chainFile]).then(
      () => "accepted",
      ({ stdout, stderr }) => (`${stdout}${stderr}`.includes("permitted subtree") ? "rejected" : stderr),
    ),
  );
  expect(await Promise.all(outcomes)).toEqual(verdicts);
});

test.for([
  ["python3", [fixture("verify.py")]],
  ["go", ["run", fixture("verify.go")]],
  ["java", [fixture("Verify.java")]],
])("%s", { timeout: 120_000 }, async ([program, args], { skip }) => {
  if (!process.env.BUSWAY_TEST_LANGUAGES)
    skip("set BUSWAY_TEST_LANGUAGES=1 to run other languages' verifiers");
  const { authority, sites } = await setUp();
  const targets = sites.map(({ host, port }) => `${host}:${port}`);
  const { stdout } = await run(program, [...args, authority.rootFile, ...targets]);
  expect(stdout.match(/^\w+/gm), stdout).toEqual(verdicts);
});
