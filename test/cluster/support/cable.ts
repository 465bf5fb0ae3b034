import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A proxy between one node and its database, to be cut or silenced. */
export async function useCable(databaseUrl) {
  const target = new URL(databaseUrl);
  const sockets = new Set();
  let state = "whole";
  const held = new Map();

  /** What a frozen cable is given, a close included, arrives when it is mended. Nothing overtakes it. */
  function pass(to, deliver) {
    if (state === "frozen" && !held.has(to)) held.set(to, []);
    if (held.has(to)) held.get(to).push(deliver);
    else deliver();
  }

  function join(from, to) {
    sockets.add(from);
    from.on("data", (chunk) => pass(to, () => to.write(chunk)));
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      pass(to, () => to.end());
    });
  }

  const server = createServer({ noDelay: true }, (near) => {
    if (state === "cut") return near.destroy();
    const far = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    join(near, far);
    join(far, near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const url = new URL(databaseUrl);
  url.port = server.address().port;
  const cable = {
    url: url.href,
    /** Resets every connection, and refuses new ones. */
    cut() {
      state = "cut";
      held.clear();
      for (const socket of sockets) socket.destroy();
    },
    /** Connections stay open, and nothing gets through. */
    freeze() {
      state = "frozen";
    },
    mend() {
      cable.mendWithDelay()();
    },
    /** New connections get through. Bytes sent while it was frozen arrive when the result is called. */
    mendWithDelay() {
      state = "whole";
      return () => {
        for (const deliver of [...held.values()].flat()) deliver();
        held.clear();
      };
    },
  };
  onTestFinished(() => {
    server.close();
    cable.cut();
  });
  return cable;
}
