import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkServerIdentity, connect, createServer as createTlsServer, TLSSocket } from "node:tls";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { keyPem, newParty, serverExtensions, signCertificate } from "../../src/auth/certificates/x509.ts";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "busway-access-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function recordingLog() {
  const lines = [];
  const record = (level) => (fields, message) => lines.push({ level, message, ...fields });
  return { lines, info: record("info"), warn: record("warn"), error: record("error") };
}

/** Listens on a free loopback port until the test ends. */
export async function serve(server) {
  server.on("connection", (socket) => onTestFinished(() => void socket.destroy()));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export function serveTls(cert, key) {
  return serve(createTlsServer({ cert, key }, (socket) => socket.on("error", () => {})));
}

/** Shakes hands as a Node client that trusts only `ca` and wants `host`, and gives the certificate it got. */
export async function handshake(secureContext, { ca, host }) {
  const port = await serve(
    createServer((socket) => new TLSSocket(socket, { isServer: true, secureContext }).on("error", () => {})),
  );
  const client = connect({
    port,
    host: "127.0.0.1",
    ca,
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  });
  await once(client, "secureConnect");
  const certificate = client.getPeerX509Certificate();
  client.destroy();
  return certificate;
}

export function selfSigned({ host = "bus.example.com", expiresAtMs = Date.now() + 86_400_000 } = {}) {
  const party = newParty(host);
  const extensions = serverExtensions([host]);
  const cert = signCertificate({ subject: party, issuer: party, extensions, nowMs: Date.now(), expiresAtMs });
  return { cert, key: keyPem(party), party };
}

export function writePair(folder, { cert, key }) {
  mkdirSync(folder, { recursive: true });
  const files = { certFile: join(folder, "tls.crt"), keyFile: join(folder, "tls.key") };
  if (cert !== undefined) writeFileSync(files.certFile, cert);
  if (key !== undefined) writeFileSync(files.keyFile, key);
  return files;
}

/** An OpenID issuer on loopback. `answer`, when set, replaces its HTTP handler. */
export async function startIssuer() {
  const issuer = {
    url: "",
    requests: [],
    keys: [],
    answer: undefined,
    async addKey(alg = "ES256") {
      const { publicKey, privateKey } = await generateKeyPair(alg);
      const kid = crypto.randomUUID();
      issuer.keys.push({ alg, kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid, use: "sig" } });
    },
    sign(claims, key = issuer.keys.at(-1)) {
      const exp = Math.floor(Date.now() / 1000) + 86_400;
      return new SignJWT({ iss: issuer.url, aud: "https://servicebus.azure.net", exp, ...claims })
        .setProtectedHeader({ alg: key.alg, kid: key.kid })
        .sign(key.privateKey);
    },
  };
  const server = createHttpServer((request, response) => {
    issuer.requests.push(request.url);
    if (issuer.answer) return issuer.answer(request, response);
    const documents = {
      "/tenant/.well-known/openid-configuration": { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` },
      "/tenant/keys": { keys: issuer.keys.map(({ jwk }) => jwk) },
    };
    response.end(JSON.stringify(documents[request.url]));
  });
  issuer.url = `http://127.0.0.1:${await serve(server)}/tenant`;
  await issuer.addKey();
  return issuer;
}

export async function callHostApi(bus, path, body = {}) {
  const response = await fetch(`${bus.url}/$busway/namespaces/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${bus.adminToken}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** The SDK's options for a WebSocket that trusts Busway: its one way to take an authority in code. */
export function overWebSocket(bus) {
  const webSocketConstructorOptions = { ca: readFileSync(bus.caFile) };
  return { webSocketOptions: { webSocket: WebSocket, webSocketConstructorOptions } };
}
