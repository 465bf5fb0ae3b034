import { expect, test } from "vitest";
import { joinPayload, payloadOf } from "../../src/amqp/payload.ts";
import { stringMap, symbolMap } from "../../src/amqp/values.ts";
import { BATCH_FORMAT, readIncoming } from "../../src/message/incoming-message.ts";
import { encodeMessage } from "../amqp/frames.ts";

const header = encodeMessage({ header: { ttl: 5000 } });
const delivery = encodeMessage({ deliveryAnnotations: symbolMap({ hop: "one" }) });
const annotations = encodeMessage({ annotations: symbolMap({ "x-opt-partition-key": "key" }) });
const properties = encodeMessage({ properties: { messageId: "id" } });
const application = encodeMessage({ application: stringMap({ name: "value" }) });
const footer = Buffer.from("005378c10c02a30468617368a103616263", "hex"); // { hash: "abc" }
const data = (bytes) => encodeMessage({ data: bytes });

const inOrder = (body) => [header, delivery, annotations, properties, application, ...body, footer];
const inOrderOfC = (body) => [header, annotations, properties, application, footer, delivery, ...body];
const read = (sections, format = 0) => readIncoming(payloadOf(Buffer.concat(sections)), format);

test.each([
  ["two data sections", [data(Buffer.from("a")), data(Buffer.from("b"))]],
  ["a body of several chunks", [data(Buffer.alloc(2_500_000, "xyz"))]],
])("a message with %s in the C library's order is put in the standard's", (_, body) => {
  const [message] = read(inOrderOfC(body));
  expect(joinPayload(message.payload).equals(Buffer.concat(inOrder(body)))).toBe(true);
  expect(message).toMatchObject({ ttlMs: 5000, partitionKey: "key" });
});

test("so is each message of a batch", () => {
  const body = [data(Buffer.from("a"))];
  const batch = [inOrderOfC(body), inOrder(body)].map((sections) => data(Buffer.concat(sections)));
  const expected = Buffer.concat(inOrder(body));
  expect(read(batch, BATCH_FORMAT).map(({ payload }) => joinPayload(payload))).toEqual([expected, expected]);
});

test.each([
  ["a repeated header", [header, properties, header, data(Buffer.from("a"))]],
  ["a footer on each side of the body", [footer, data(Buffer.from("a")), footer]],
  ["properties after the body", [data(Buffer.from("a")), properties]],
  ["sections without end", Array(1000).fill([properties, header]).flat()],
])("%s is still refused", (_, sections) => {
  expect(() => read(sections)).toThrow("A section is unknown, repeated or out of order.");
});
