import { expect, test } from "vitest";
import { storedNameOf } from "../../src/api/amqp/jms/subscription-names.ts";
import { readName, readPathName } from "../../src/resources/names.ts";

test("a JMS subscription's stored name fits an address, whatever its characters", () => {
  const stored = (text) => storedNameOf({ name: text, clientId: text, isDurable: false });
  expect(stored(" ".repeat(256))).toHaveLength(1540);
  expect(() => stored("注".repeat(110))).toThrow("at most 768 characters once escaped");
});

test.each(["$D", "$ND"])("no user's name escapes its quota by ending in %s", (suffix) => {
  expect(() => readName(`a${suffix}`)).toThrow();
  expect(() => readPathName("name", `a${suffix}`)).toThrow();
});
