import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { signSas } from "../../src/auth/sas.ts";
import { keyEntrance } from "../../src/cli/expose/entrance.ts";
import { Listener } from "../../src/cli/expose/listener.ts";
import { readTarget, Service } from "../../src/cli/expose/service.ts";
import { systemClock } from "../../src/time/clock.ts";

export function tokenFor(connectionString: string, path = "") {
  const [, host, keyName, key] = /sb:\/\/(.*?);SharedAccessKeyName=(.*?);SharedAccessKey=([^;]*)/.exec(
    connectionString,
  );
  return signSas({ resource: `http://${host}/${path}`, keyName, key, expiresAtMs: Date.now() + 3_600_000 });
}

/** A service on loopback, for the length of the calling test. */
export async function useService(onRequest) {
  const server = createServer(onRequest).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** What `busway relay expose` runs, in this process. */
export async function useExposure(connectionString: string, name: string, to: string, clock = systemClock) {
  const notes = [];
  const { admit } = keyEntrance(connectionString, name, clock);
  const service = new Service(readTarget(to), name);
  const listener = new Listener({ name, service, clock, admit, note: (text) => notes.push(text) });
  onTestFinished(() => listener.close());
  await listener.start();
  return { listener, notes };
}

export async function useSender(url: string, protocols = [], options = {}) {
  const socket = new WebSocket(url, protocols, options).on("error", () => {});
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}
