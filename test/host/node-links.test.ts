import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { readClusterSettings } from "../../src/host/cluster/cluster-settings.ts";
import { Links, writeValue } from "../../src/host/cluster/links.ts";
import { silentLog } from "../../src/log.ts";
import { selfSigned } from "../auth/support.ts";

const KEY = randomBytes(32);

async function useLinks(id, key = KEY) {
  const greetings = [];
  const links = new Links({ nodeId: id, key, log: silentLog }, async (greeting, socket) => {
    greetings.push(greeting);
    writeValue(socket, { echo: greeting });
  });
  onTestFinished(() => links.close());
  return { id, address: `127.0.0.1:${await links.listen("127.0.0.1", 0)}`, links, greetings };
}

test("nodes with the cluster's key talk in TLS, in values of any size", async () => {
  const [a, b] = [await useLinks("a"), await useLinks("b")];
  const greeting = { bytes: randomBytes(300_000), units: Infinity };
  const { socket, answer } = await a.links.dial(b, greeting, 5000);
  expect(answer.echo.bytes.equals(greeting.bytes) && answer.echo.units).toBe(Infinity);
  expect(socket.getProtocol()).toBe("TLSv1.3");
});

test("another key, or another node on the same port, gets no greeting", async () => {
  const [a, b, foreign] = [await useLinks("a"), await useLinks("b"), await useLinks("c", randomBytes(32))];
  const outOfReach = { kind: "serverBusy" };
  await expect(foreign.links.dial(b, "hello", 5000)).rejects.toMatchObject(outOfReach);
  await expect(a.links.dial(foreign, "hello", 5000)).rejects.toMatchObject(outOfReach);
  await expect(a.links.dial({ ...b, id: "gone" }, "hello", 5000)).rejects.toMatchObject(outOfReach);
  expect([...b.greetings, ...foreign.greetings]).toEqual([]);
});

test("a server with a certificate in place of the key is no node", async () => {
  const a = await useLinks("a");
  const server = createServer(selfSigned(), (socket) => writeValue(socket, "welcome"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const node = { id: "b", address: `127.0.0.1:${server.address().port}` };
  await expect(a.links.dial(node, "hello", 5000)).rejects.toMatchObject({ kind: "serverBusy" });
});

test("a greeting that claims 4 GiB ends its connection at once", async () => {
  const node = await useLinks("a");
  const socket = connect({
    ...{ host: "127.0.0.1", port: Number(node.address.split(":")[1]), ciphers: "TLS_AES_128_GCM_SHA256" },
    pskCallback: () => ({ psk: KEY, identity: "a" }),
  });
  await once(socket, "secureConnect");
  socket.write(Buffer.from("ffffffff", "hex"));
  await once(socket.resume(), "close");
  expect(node.greetings).toEqual([]);
});

const postgres = "postgres://db/busway";

test.for([
  ["10.0.0.5", "10.0.0.5", 0],
  [" node-1.busway:5400 ", "node-1.busway", 5400],
  ["fd00::5", "[fd00::5]", 0],
  ["[fd00::5]:5400", "[fd00::5]", 5400],
])("the node address '%s' is read", ([nodeAddress, nodeHost, nodePort]) => {
  expect(readClusterSettings({ postgres, nodeAddress })).toMatchObject({ nodeHost, nodePort });
});

test.for([
  [{ postgres: " " }, "--postgres is empty"],
  [{ postgres, data: "folder" }, "Give one of them"],
  [{ postgres, nodeName: "two words" }, "--node-name 'two words' cannot be used"],
  [{ postgres, nodeAddress: "0.0.0.0:5400" }, "--node-address"],
  [{ postgres, nodeAddress: "http://node:5400" }, "--node-address"],
  [{ postgres, nodeAddress: "node:99999" }, "--node-address"],
  [{ postgres, nodeAddress: "" }, "--node-address"],
  [{ nodeName: "a" }, "--node-name needs --postgres"],
])("%j is refused", ([options, text]) => {
  expect(() => readClusterSettings(options)).toThrow(text);
});
