import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  PROXY_V1_SIGNATURE,
  PROXY_V2_SIGNATURE,
  parseProxyHeader,
} from "../../src/host/transport/proxy-protocol.ts";
import { TrustedProxies } from "../../src/host/transport/trusted-proxies.ts";
import {
  AMQP_HEADER,
  askForPeer,
  dial,
  readBytes,
  remainder,
  secure,
  startPort,
  trickling,
} from "./support.ts";

const BEHIND_PROXY = { from: "10.0.0.5", proxies: ["10.0.0.0/24", "fd00::/8"] };
const V1 = Buffer.from("PROXY TCP4 192.0.2.9 10.0.0.1 4711 5672\r\n");
const v2 = (hex) => Buffer.concat([PROXY_V2_SIGNATURE, Buffer.from(hex.replaceAll(" ", ""), "hex")]);

describe("the PROXY protocol", () => {
  test.each([
    ["v1", V1, "192.0.2.9"],
    ["v1 for IPv6", Buffer.from("PROXY TCP6 2001:DB8:0::9 fd00::1 4711 5672\r\n"), "2001:db8::9"],
    ["v1 with no client", Buffer.from("PROXY UNKNOWN\r\n"), "10.0.0.5"],
    ["v2 with an extension", v2("21 11 0010 c0000209 0a000001 1267 1628 04000100"), "192.0.2.9"],
    ["v2 for IPv6", v2(`21 21 0024 20010db8${"0".repeat(23)}9 ${"0".repeat(32)} 1267 1628`), "2001:db8::9"],
    ["v2 with no client", v2("20 00 0000"), "10.0.0.5"],
    ["v1 naming the proxy's own loopback", Buffer.from("PROXY TCP4 127.0.0.1 10.0.0.1 1 2\r\n"), "127.0.0.1"],
  ])("%s gives the client's address, however it is split", async (_, header, address) => {
    const { port, accepted } = await startPort(BEHIND_PROXY);
    for (const stream of [await dial(port), trickling(await dial(port))]) {
      stream.write(Buffer.concat([header, AMQP_HEADER]));
      expect(await readBytes(stream, AMQP_HEADER.length)).toEqual(AMQP_HEADER);
      expect(accepted.at(-1).peer).toMatchObject({ address, isLoopback: false });
    }
  });

  test("TLS may follow, and the client's own forwarded headers are not believed", async () => {
    const { port, ca } = await startPort(BEHIND_PROXY);
    const socket = await dial(port);
    await new Promise((resolve) => socket.write(V1, resolve));
    const peer = await askForPeer(await secure(socket, ca), { "x-forwarded-for": "198.51.100.1" });
    expect(peer).toMatchObject({ address: "192.0.2.9", isSecure: true });
  });

  test.each([
    ["from an address that is not named", { ...BEHIND_PROXY, from: "10.0.1.5" }, V1],
    ["from loopback when no proxy is named", {}, V1],
    ["sent twice", BEHIND_PROXY, Buffer.concat([V1, V1])],
    ["with a bad address", BEHIND_PROXY, Buffer.from("PROXY TCP4 192.0.2 10.0.0.1 1 2\r\n")],
    ["with no end", BEHIND_PROXY, Buffer.from("PROXY ".padEnd(107, "x"))],
    ["of an unknown version", BEHIND_PROXY, v2("31 00 0000")],
    ["too short for its family", BEHIND_PROXY, v2("21 21 0004 00000000")],
    ["too long", BEHIND_PROXY, v2("21 11 ffff")],
  ])("a header %s ends the connection", async (_, options, header) => {
    const { port, accepted } = await startPort(options);
    const socket = await dial(port);
    socket.write(Buffer.concat([header, AMQP_HEADER]));
    expect([await remainder(socket), accepted]).toEqual([Buffer.alloc(0), []]);
  });

  test("no bytes make the parser throw, or claim more than it was given", () => {
    const start = fc.constantFrom(PROXY_V1_SIGNATURE, V1.subarray(0, 11), v2("21 11 00"), v2("21 21 00"));
    const property = fc.property(start, fc.uint8Array({ maxLength: 300, size: "max" }), (first, rest) => {
      const bytes = Buffer.concat([first, rest]);
      return (parseProxyHeader(bytes)?.sizeBytes ?? 0) <= bytes.length;
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("forwarded headers from a trusted proxy", () => {
  const secureClient = { address: "192.0.2.9", isSecure: true, host: "bus.example.com" };

  test.each([
    [{}, { address: "10.0.0.5", isSecure: false, host: "localhost" }],
    [
      { "x-forwarded-for": "192.0.2.9", "x-forwarded-proto": "https", "x-forwarded-host": "Bus.example.com" },
      secureClient,
    ],
    [{ "x-forwarded-proto": "https" }, { address: "10.0.0.5", isSecure: true }],
    [{ "x-forwarded-for": "127.0.0.1, 192.0.2.9:4711, 10.0.0.6, fd00::1" }, { address: "192.0.2.9" }],
    [{ "x-forwarded-for": "198.51.100.1, unknown" }, { address: "10.0.0.5" }],
    [{ "x-forwarded-for": "127.0.0.1" }, { isLoopback: false }],
    [
      { "x-forwarded-for": "192.0.2.9", forwarded: "for=198.51.100.1;host=forged" },
      { address: "192.0.2.9", host: "localhost" },
    ],
    [
      {
        forwarded:
          'for="x;host=forged, For=192.0.2.9;proto=https;host=bus.example.com, for=10.0.0.6;proto=http',
      },
      secureClient,
    ],
    [{ forwarded: 'for="[2001:db8::9]:4711";host="bus:8443"' }, { address: "2001:db8::9", host: "bus:8443" }],
  ])("%j describes %j", async (headers, expected) => {
    const { port } = await startPort(BEHIND_PROXY);
    expect(await askForPeer(await dial(port), headers)).toMatchObject({ ...expected, meetsTlsRule: true });
  });

  test("a host that is not one is left out", async () => {
    const { port } = await startPort(BEHIND_PROXY);
    expect(await askForPeer(await dial(port), { "x-forwarded-host": 'a"><b' })).not.toHaveProperty("host");
  });

  test("a client behind a proxy on this machine is not on loopback", async () => {
    const { port } = await startPort({ proxies: ["127.0.0.1"] });
    expect(await askForPeer(await dial(port), { "x-forwarded-for": "192.0.2.9" })).toMatchObject({
      isLoopback: false,
    });
  });
});

test.each(["proxy.example", "10.0.0.0/33", "10.0.0.0/", "::1/129", ""])(
  "%j cannot be a trusted proxy",
  (entry) => {
    expect(() => new TrustedProxies([entry])).toThrow("is not an address");
  },
);
