/** Microsoft's listeners, in a process of their own: loading hyco-https changes Node's `https`. */

import hycoHttps from "hyco-https";
import hycoWs from "hyco-ws";

const [port, keyName, key] = process.argv.slice(2);

function optionsOf(library, name) {
  const server = `ws://127.0.0.1:${port}/$hc/${name}?sb-hc-action=listen`;
  return { server, token: () => library.createRelayToken(server, keyName, key) };
}

const sockets = hycoWs.createRelayedServer(optionsOf(hycoWs, "hc"), (socket) => {
  socket.on("message", (data, { binary }) => socket.send(data, { binary }));
});

const pages = hycoHttps.createRelayedServer(optionsOf(hycoHttps, "open"), (request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const query = new URL(request.url, "http://relay").searchParams;
    response.statusCode = Number(query.get("status") ?? 200);
    response.setHeader("X-Method", request.method);
    for (let count = 0; count < Number(query.get("writes")); count++)
      response.write(Buffer.alloc(10_000, "w"));
    response.end(chunks.length > 0 ? Buffer.concat(chunks) : undefined);
  });
});
pages.listen();

for (const server of [sockets, pages]) server.on("listening", () => process.send("listening"));
process.on("disconnect", () => process.exit());
