/** The small parsers that meet a connection's bytes. */

import assert from "node:assert";
import { isIP } from "node:net";
import { parseSas, signSas } from "../../../src/auth/sas.ts";
import { recognize } from "../../../src/host/transport/first-bytes.ts";
import { PROXY_V2_SIGNATURE, parseProxyHeader } from "../../../src/host/transport/proxy-protocol.ts";
import { CONTROL_BYTES_MAX, ControlReader } from "../../../src/relay/control-messages.ts";
import { FINAL, FrameReader, headerOf, MASKED, OPCODE } from "../../../src/relay/frames.ts";
import { refusal } from "./fuzz.ts";
import { inPieces, mutateBytes, mutateJson, mutateText } from "./mutate.ts";

const binaryHeader = (hex) => Buffer.concat([PROXY_V2_SIGNATURE, Buffer.from(hex, "hex")]);
const PROXY_HEADERS = [
  Buffer.from("PROXY TCP4 192.0.2.1 192.0.2.2 1000 5671\r\n"),
  Buffer.from("PROXY TCP6 2001:db8::1 ::ffff:192.0.2.2 1000 5671\r\n"),
  binaryHeader("2111000cc0000201c000020203e81627"),
  binaryHeader(`21210028${"20010db8".repeat(8)}03e8162704000100`),
  binaryHeader("20000000"),
];
/** More than any header may take, so the parser must decide. */
const TRAFFIC = Buffer.alloc(4096, "A");

const TOKENS = ["sb://localhost/q", "a.example/t/Subscriptions/s?x=%41"].map((resource) =>
  signSas({ resource, keyName: "key name", key: "key", expiresAtMs: 2e12 }),
);

const CONTROL_MESSAGES = [
  {
    response: {
      requestId: "1",
      statusCode: 200,
      statusDescription: "OK",
      responseHeaders: { a: ["b", 1] },
      body: true,
    },
  },
  { response: { requestId: "2", statusCode: "404" } },
  { renewToken: { token: TOKENS[0] } },
];

/** Under a mask of zeros, which leaves the payload open to change. */
function clientFrame(lead, payload) {
  const header = headerOf(lead, payload.length);
  header[1] |= MASKED;
  return Buffer.concat([header, Buffer.alloc(4), payload]);
}

function controlStream(random) {
  const sound = random.pick(CONTROL_MESSAGES);
  const text = Buffer.from(JSON.stringify(random.below(2) ? mutateJson(random, sound) : sound));
  const [first, second, third] = inPieces(random, text);
  const bytes = Buffer.concat([
    clientFrame(OPCODE.text, first),
    clientFrame(FINAL | OPCODE.ping, Buffer.from("ping")),
    clientFrame(OPCODE.continuation, second),
    clientFrame(FINAL, third),
    clientFrame(FINAL | OPCODE.binary, Buffer.alloc(sound.response?.body ? 200 : 0)),
  ]);
  return inPieces(random, random.below(2) ? mutateBytes(random, bytes) : bytes);
}

function readControl(pieces) {
  const onResponse = ({ status, headers }) =>
    assert(status >= 200 && headers.flat().every((part) => typeof part === "string"));
  const control = new ControlReader({ onRenewal() {}, onResponse, onBody() {} }, CONTROL_BYTES_MAX);
  const sink = {
    onPiece: (lead, bytes, start, end) => control.read(lead, bytes.subarray(start, end)),
    onControl() {},
  };
  const frames = new FrameReader();
  for (const piece of pieces) frames.read(Buffer.from(piece), sink);
}

export const WIRE_TARGETS = {
  "PROXY headers": {
    generate: (random) => Buffer.concat([mutateBytes(random, random.pick(PROXY_HEADERS)), TRAFFIC]),
    run(bytes) {
      if (recognize(bytes) !== "proxy") throw refusal("It is another protocol.");
      for (let length = 12; length < 60; length++) parseProxyHeader(bytes.subarray(0, length));
      const header = parseProxyHeader(bytes);
      if (header === "malformed") throw refusal(header);
      assert(header.sizeBytes <= TRAFFIC.length && (header.address === undefined || isIP(header.address)));
    },
  },
  "SAS tokens": {
    generate: (random) => mutateText(random, TOKENS),
    run: (token) => assert(parseSas(token).expiresAtMs >= 0),
  },
  "Relay's frames and control messages": { generate: controlStream, run: readControl },
};
