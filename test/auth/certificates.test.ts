import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { openCertificates } from "../../src/auth/certificates/certificates.ts";
import { CERTIFICATE_LIFETIME_MS } from "../../src/auth/certificates/issued-certificates.ts";
import { RECHECK_INTERVAL_MS } from "../../src/auth/certificates/supplied-certificate.ts";
import { userFolder } from "../../src/auth/user-folder.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { handshake, recordingLog, selfSigned, temporaryFolder, writePair } from "./support.ts";

const isWindows = process.platform === "win32";

function setUp(startMs = Date.now()) {
  const [folder, clock, log] = [temporaryFolder(), new ManualClock(startMs), recordingLog()];
  const open = (options) => openCertificates({ folder, realClock: clock, log, ...options });
  return { folder, clock, log, open };
}

const oneLine = (text) => ({ kind: "setup", message: expect.stringMatching(new RegExp(`^.*${text}.*$`)) });

describe("the local authority", () => {
  test.each([
    ["localhost", "localhost"],
    ["sales.localhost", "sales.localhost"],
    [undefined, "127.0.0.1"],
    [undefined, "::1"],
  ])("answers the name %s with a certificate for %s", async (serverName, host) => {
    const { caFile, contextFor } = await setUp().open();
    const certificate = await handshake(contextFor(serverName, "127.0.0.1"), {
      ca: readFileSync(caFile),
      host,
    });
    expect(certificate.ca).toBe(false);
  });

  test.each(["example.com", "notlocalhost", "*.localhost", "a\0.localhost"])(
    "signs nothing for %j",
    async (name) => {
      const { caFile, contextFor } = await setUp().open();
      const certificate = await handshake(contextFor(name, "::1"), {
        ca: readFileSync(caFile),
        host: "localhost",
      });
      expect(certificate.subjectAltName).toBe(
        "DNS:localhost, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1",
      );
    },
  );

  test("is made once, however many starts race, and leaves nothing else behind", async () => {
    const { open, folder } = setUp();
    const racers = await Promise.all(Array.from({ length: 8 }, () => open()));
    const ca = readFileSync(racers[0].caFile);
    for (const { contextFor } of [...racers, await open()]) {
      await handshake(contextFor("localhost", "::1"), { ca, host: "localhost" });
    }
    expect(readdirSync(join(folder, "authorities"))).toEqual(["local"]);
  });

  test.skipIf(isWindows)("keeps its key from other users", async () => {
    const authority = dirname((await setUp().open()).caFile);
    const modes = [dirname(authority), authority, join(authority, "issuer.pem")].map(
      (path) => statSync(path).mode,
    );
    expect(modes.map((mode) => mode & 0o077)).toEqual([0, 0, 0]);
  });

  test("renews a server certificate before it expires", async () => {
    const { open, clock } = setUp(Date.now() - CERTIFICATE_LIFETIME_MS - 60_000);
    const { caFile, contextFor } = await open();
    const shake = () =>
      handshake(contextFor("localhost", "::1"), { ca: readFileSync(caFile), host: "localhost" });
    await expect(shake()).rejects.toMatchObject({ code: "CERT_HAS_EXPIRED" });
    await clock.advance(CERTIFICATE_LIFETIME_MS * 0.9);
    const renewed = await shake();
    expect((await shake()).serialNumber).toBe(renewed.serialNumber);
  });

  test("writes dates past 2049 rightly, and says when it has expired", async () => {
    const { open, clock } = setUp(Date.UTC(2040, 0, 1));
    const { validFrom, validTo } = new X509Certificate(readFileSync((await open()).caFile));
    expect([validFrom, validTo]).toEqual(["Dec 31 00:00:00 2039 GMT", "Dec 27 00:00:00 2059 GMT"]);
    await clock.advance(Date.parse(validTo) - clock.now());
    await expect(open()).rejects.toMatchObject(oneLine("is expired. Delete that folder"));
  });

  test.each([
    ["an emptied key", (folder) => writeFileSync(join(folder, "issuer.pem"), "")],
    ["a missing root", (folder) => rmSync(join(folder, "ca.crt"))],
    ["another root", (folder) => writeFileSync(join(folder, "ca.crt"), selfSigned().cert)],
  ])("is never silently replaced after %s", async (_, damage) => {
    const { open } = setUp();
    damage(dirname((await open()).caFile));
    await expect(open()).rejects.toMatchObject(oneLine("is damaged. Delete that folder"));
  });

  test("names the cure for a folder that cannot be written", async () => {
    const { open, folder } = setUp();
    writeFileSync(join(folder, "file"), "");
    await expect(open({ folder: join(folder, "file") })).rejects.toMatchObject(oneLine("Set BUSWAY_HOME"));
  });

  test.each([
    [{ BUSWAY_HOME: "here", XDG_CONFIG_HOME: "/xdg" }, "linux", resolve("here")],
    [{ XDG_CONFIG_HOME: "/xdg" }, "linux", join("/xdg", "busway")],
    [{ XDG_CONFIG_HOME: "" }, "linux", join(homedir(), ".config", "busway")],
    [{}, "darwin", join(homedir(), "Library", "Application Support", "busway")],
    [{ LOCALAPPDATA: "Local" }, "win32", join("Local", "busway")],
  ])("lives, given %j on %s, in the platform's folder", (env, platform, expected) => {
    expect(userFolder(env, platform)).toBe(expected);
  });
});

describe("public hosts", () => {
  const publicHosts = ["Bus.Example.com", "192.0.2.7", "[2001:db8::a:1]", "bücher.example", "localhost"];

  test.each([
    ["bus.example.com", "bus.example.com"],
    ["sales.bus.example.com", "sales.bus.example.com"],
    ["xn--bcher-kva.example", "xn--bcher-kva.example"],
    [undefined, "192.0.2.7"],
    [undefined, "2001:db8::a:1"],
    ["localhost", "localhost"],
  ])("the name %s is answered for %s under caFile", async (serverName, host) => {
    const { caFile, contextFor } = await setUp().open({ publicHosts });
    const certificate = await handshake(contextFor(serverName, "192.0.2.7"), {
      ca: readFileSync(caFile),
      host,
    });
    expect(certificate.ca).toBe(false);
  });

  test("neither replace nor widen the local authority", async () => {
    const { open } = setUp();
    const ca = readFileSync((await open()).caFile);
    const { contextFor, caFile } = await open({ publicHosts });
    await handshake(contextFor("localhost", "192.0.2.7"), { ca, host: "localhost" });
    await handshake(contextFor(undefined, "127.0.0.1"), { ca, host: "127.0.0.1" });
    const host = "bus.example.com";
    await expect(handshake(contextFor(host, "::1"), { ca, host })).rejects.toThrow("issuer certificate");
    expect((await open({ publicHosts: publicHosts.toReversed() })).caFile).toBe(caFile);
  });

  test.each(["", "*.example.com", "two words"])("%j is refused", async (host) => {
    await expect(setUp().open({ publicHosts: [host] })).rejects.toMatchObject(oneLine("Give --public-url"));
  });
});

describe("a supplied certificate", () => {
  const host = "bus.example.com";
  const serves = ({ contextFor }, { cert }) => handshake(contextFor(host, "::1"), { ca: cert, host });
  const encrypted = { type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "secret" };

  test("is served as an editor saves it, and localhost keeps the local authority", async () => {
    const { open, folder } = setUp();
    const pair = selfSigned();
    const saved = (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`;
    const certificates = await open({
      files: writePair(folder, { cert: saved(pair.cert), key: saved(pair.key) }),
    });
    expect((await serves(certificates, pair)).subject).toBe(`CN=${host}`);
    const ca = readFileSync(certificates.caFile);
    await handshake(certificates.contextFor("localhost", "::1"), { ca, host: "localhost" });
  });

  test.each([
    ["Cannot read --tls-cert .*ENOENT", ({ key }) => ({ key })],
    ["Cannot read --tls-key .*ENOENT", ({ cert }) => ({ cert })],
    ["no whole certificate chain", ({ cert, key }) => ({ cert: key, key: cert })],
    ["no whole certificate chain", ({ cert, key }) => ({ cert: cert + cert.slice(0, 200), key })],
    ["no private key", ({ cert }) => ({ cert, key: cert })],
    ["passphrase", ({ cert, party }) => ({ cert, key: party.privateKey.export(encrypted) })],
    ["is not the key of", ({ cert }) => ({ cert, key: selfSigned().key })],
    ["valid only from", () => selfSigned({ expiresAtMs: Date.now() - 60_000 })],
  ])("a bad pair stops the start: %s", async (text, spoil) => {
    const { open, folder } = setUp();
    await expect(open({ files: writePair(folder, spoil(selfSigned())) })).rejects.toMatchObject(
      oneLine(text),
    );
  });

  test("a half-written renewal keeps the old pair, is logged once, and is taken when whole", async () => {
    const { open, folder, clock, log } = setUp();
    const [first, second] = [selfSigned(), selfSigned()];
    const certificates = await open({ files: writePair(folder, first) });
    writePair(folder, { cert: second.cert });
    for (let check = 0; check < 2; check++) {
      await clock.advance(RECHECK_INTERVAL_MS);
      await serves(certificates, first);
    }
    writePair(folder, second);
    await clock.advance(RECHECK_INTERVAL_MS);
    await serves(certificates, second);
    expect(log.lines).toMatchObject([
      { reason: expect.stringContaining("is not the key") },
      { level: "info" },
    ]);
  });

  test.skipIf(isWindows)("a renewal by swapping a link, as Kubernetes does, is taken", async () => {
    const { open, folder, clock } = setUp();
    const [first, second] = [selfSigned(), selfSigned()];
    const live = join(folder, "live");
    const publish = (name, pair) => {
      writePair(join(folder, name), pair);
      symlinkSync(name, `${live}.new`);
      renameSync(`${live}.new`, live);
    };
    publish("first", first);
    const certificates = await open({
      files: { certFile: join(live, "tls.crt"), keyFile: join(live, "tls.key") },
    });
    publish("second", second);
    await clock.advance(RECHECK_INTERVAL_MS);
    expect((await serves(certificates, second)).toString()).toBe(second.cert);
  });
});
