import { once } from "node:events";
import { createServer, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { describe, expect, onTestFinished, test } from "vitest";
import { RECHECK_INTERVAL_MS } from "../../src/auth/certificates/supplied-certificate.ts";
import { AMQP_TLS_HEADER } from "../../src/host/transport/first-bytes.ts";
import { HANDSHAKE_MS_MAX } from "../../src/host/transport/handshakes.ts";
import { selfSigned, temporaryFolder, writePair } from "../auth/support.ts";
import {
  AMQP_HEADER,
  askForPeer,
  dial,
  echoed,
  remainder,
  secure,
  startPort,
  trickling,
  until,
} from "./support.ts";

const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list.some(({ address }) => address === "::1"),
);
const LOCAL = { address: "127.0.0.1", isLoopback: true, meetsTlsRule: true };

describe.each([
  ["at once", (stream) => stream],
  ["a byte at a time", trickling],
])("one port, with the first bytes sent %s", (_, pace) => {
  test("speaks AMQP, on the raw socket", async () => {
    const { port, accepted } = await startPort();
    expect(await echoed(pace(await dial(port)))).toEqual(AMQP_HEADER);
    expect(accepted[0].peer).toEqual({ ...LOCAL, isSecure: false });
    expect(accepted[0].stream.constructor).toBe(Socket);
  });

  test("speaks HTTP", async () => {
    const { port } = await startPort();
    expect(await askForPeer(pace(await dial(port)))).toEqual({
      ...LOCAL,
      isSecure: false,
      host: "localhost",
    });
  });

  test("speaks both inside TLS", async () => {
    const { port, ca, accepted } = await startPort();
    const open = async () => pace(await secure(pace(await dial(port)), ca, "Sales.localhost"));
    const peer = { ...LOCAL, isSecure: true, serverName: "sales.localhost" };
    expect(await echoed(await open())).toEqual(AMQP_HEADER);
    expect(accepted[0].peer).toEqual(peer);
    expect(await askForPeer(await open())).toMatchObject(peer);
  });

  test("starts TLS inside AMQP when asked, as Azure's port 5672 does", async () => {
    const { port, ca, accepted } = await startPort();
    const socket = pace(await dial(port));
    expect(await echoed(socket, AMQP_TLS_HEADER)).toEqual(AMQP_TLS_HEADER);
    expect(await echoed(await secure(socket, ca))).toEqual(AMQP_HEADER);
    expect(accepted[0].peer.isSecure).toBe(true);
  });
});

test("a large first write arrives whole and in order", async () => {
  const { port, ca } = await startPort();
  const bytes = Buffer.concat([
    AMQP_HEADER,
    Buffer.from(Uint32Array.from({ length: 100_000 }, (_, n) => n).buffer),
  ]);
  for (const stream of [await dial(port), await secure(await dial(port), ca)]) {
    expect((await echoed(stream, bytes)).equals(bytes)).toBe(true);
  }
});

test("an unknown protocol gets an HTTP refusal", async () => {
  const socket = await dial((await startPort()).port);
  socket.write("\x00\x01 hello\r\n");
  expect(String(await remainder(socket))).toMatch(/^HTTP\/1.1 400/);
});

describe("off loopback", () => {
  const from = "::ffff:192.0.2.9";

  test("plain AMQP is told to use TLS, and logged once", async () => {
    const { port, accepted, log } = await startPort({ from });
    for (const socket of [await dial(port), await dial(port)]) {
      socket.write(AMQP_HEADER);
      expect(await remainder(socket)).toEqual(AMQP_TLS_HEADER);
    }
    expect(accepted).toEqual([]);
    expect(log.lines).toMatchObject([
      { address: "192.0.2.9", message: expect.stringContaining("without TLS") },
    ]);
  });

  test("HTTP meets the rule only with TLS, whatever its headers claim", async () => {
    const { port, ca } = await startPort({ from });
    const claims = {
      "x-forwarded-for": "127.0.0.1",
      "x-forwarded-proto": "https",
      "x-forwarded-host": "other",
    };
    const peer = { address: "192.0.2.9", isLoopback: false, isSecure: false, host: "localhost" };
    expect(await askForPeer(await dial(port), claims)).toEqual({ ...peer, meetsTlsRule: false });
    expect(await askForPeer(await secure(await dial(port), ca))).toMatchObject({ meetsTlsRule: true });
  });

  test.each([[{ allowsPlainText: true }], [{ proxies: ["192.0.2.0/28"] }]])(
    "%j admits plain AMQP",
    async (options) => {
      const { port } = await startPort({ from, ...options });
      expect(await echoed(await dial(port))).toEqual(AMQP_HEADER);
    },
  );
});

describe("unfinished handshakes", () => {
  async function openStalled({ port, ca }) {
    const sockets = [];
    for (const bytes of ["", "AM", "\x16\x03\x01", "PROXY TCP4"]) {
      sockets.push(await dial(port));
      sockets.at(-1).write(bytes);
    }
    return [...sockets, await secure(await dial(port), ca)];
  }

  test.each([
    ["at the time limit", ({ clock }) => clock.advance(HANDSHAKE_MS_MAX)],
    ["with the listener", ({ listener }) => listener.close()],
  ])("end %s, and finished ones go on", async (_, end) => {
    const server = await startPort({ proxies: ["127.0.0.1"] });
    const stalled = await openStalled(server);
    const finished = await dial(server.port);
    await echoed(finished);
    await end(server);
    expect(await Promise.all(stalled.map(remainder))).toEqual(stalled.map(() => Buffer.alloc(0)));
    expect(await echoed(finished)).toEqual(AMQP_HEADER);
  });

  test("make room for a newcomer at their limit, oldest first, and finished ones do not count", async () => {
    const { port, log } = await startPort({ handshakesMax: 2 });
    const finished = await dial(port);
    await echoed(finished);
    const [oldest, younger, newcomer] = [await dial(port), await dial(port), await dial(port)];
    expect(await remainder(oldest)).toHaveLength(0);
    for (const socket of [finished, younger, newcomer]) expect(await echoed(socket)).toEqual(AMQP_HEADER);
    expect(log.lines).toHaveLength(1);
  });

  test("may be reset by the client", async () => {
    const server = await startPort({ proxies: ["127.0.0.1"] });
    for (const socket of (await openStalled(server)).slice(0, -1)) socket.resetAndDestroy();
    expect(await echoed(await dial(server.port))).toEqual(AMQP_HEADER);
    expect(server.log.lines).toEqual([]);
  });
});

describe("TLS", () => {
  test("a broken handshake is closed and logged", async () => {
    const { port, log } = await startPort();
    const socket = await dial(port);
    socket.write("\x16\x03\x01\x00\x04junk");
    await remainder(socket);
    await until(() => log.lines.length > 0);
    expect(log.lines).toMatchObject([{ message: "TLS failed", reason: expect.stringMatching(/^ERR_SSL/) }]);
  });

  test("a damaged record closes an established stream", async () => {
    const { port, ca, accepted } = await startPort();
    const socket = await dial(port);
    await echoed(await secure(trickling(socket), ca));
    socket.write(Buffer.concat([Buffer.of(0x17, 3, 3, 0, 32), Buffer.alloc(32)]));
    expect(await until(() => accepted[0].stream.destroyed)).toBe(true);
  });

  test("a renewed certificate serves new connections, and old ones go on", async () => {
    const [folder, first, second] = [temporaryFolder(), selfSigned(), selfSigned()];
    const { port, clock } = await startPort({ files: writePair(folder, first) });
    const old = await secure(await dial(port), first.cert, "bus.example.com");
    await echoed(old);
    writePair(folder, second);
    await clock.advance(RECHECK_INTERVAL_MS);
    expect(await echoed(await secure(await dial(port), second.cert, "bus.example.com"))).toEqual(AMQP_HEADER);
    expect(await echoed(old)).toEqual(AMQP_HEADER);
  });
});

describe("binding", () => {
  test.runIf(hasIpv6)("both loopback addresses share the chosen port", async () => {
    const { port } = await startPort();
    expect(await askForPeer(await dial(port, "::1"))).toMatchObject({ address: "::1", isLoopback: true });
  });

  test.runIf(hasIpv6)("a port taken on ::1 alone is refused, and not left held on 127.0.0.1", async () => {
    const holder = createServer().listen(0, "::1");
    onTestFinished(() => void holder.close());
    await once(holder, "listening");
    const { port } = holder.address();
    await expect(startPort({ port })).rejects.toThrow('of "::1": the port is in use');
    await expect(dial(port)).rejects.toMatchObject({ code: "ECONNREFUSED" });
  });

  test("a port in use is one line with the cure, and is free as soon as it is closed", async () => {
    const { port, listener } = await startPort();
    await expect(startPort({ port })).rejects.toMatchObject({
      kind: "setup",
      message: `Cannot listen on port ${port} of "127.0.0.1": the port is in use. Stop the program that holds it, or choose another with --port.`,
    });
    listener.close();
    expect((await startPort({ port })).port).toBe(port);
  });

  test.each([
    [{ hosts: ["192.0.2.1"] }, "no such address"],
    [{ hosts: [""] }, "Give --host"],
    [{ port: 70_000 }, "from 0 to 65535"],
  ])("%j is refused", async (options, text) => {
    await expect(startPort(options)).rejects.toMatchObject({
      kind: "setup",
      message: expect.stringContaining(text),
    });
  });
});
