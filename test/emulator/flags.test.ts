import { Command } from "commander";
import { afterEach, expect, test, vi } from "vitest";
import { addServeCommand, startOptionsOf } from "../../src/cli/commands/serve.ts";

afterEach(() => void vi.unstubAllEnvs());

function optionsOf(...args) {
  const program = new Command();
  addServeCommand(program);
  const [serve] = program.commands;
  serve.parseOptions(args);
  return startOptionsOf(serve);
}

test.each([
  ["", [5672, 5671, 5300]],
  [" 8080 ", [5672, 5671, 8080]],
  ["5672", [5672, 5671]],
])("EMULATOR_HTTP_PORT=%j gives the ports %j", (text, ports) => {
  vi.stubEnv("EMULATOR_HTTP_PORT", text);
  expect(optionsOf("--emulator").port).toEqual(ports);
  expect(optionsOf().port).toEqual([5672, 5671, 5300]);
});

test("an EMULATOR_HTTP_PORT that is no port is refused by name", () => {
  vi.stubEnv("EMULATOR_HTTP_PORT", "http");
  expect(() => optionsOf("--emulator")).toThrow("EMULATOR_HTTP_PORT is 'http', which is not a port");
});

test.each([
  [[], true],
  [["--no-throttle"], false],
  [["--emulator"], false],
  [["--emulator", "--throttle"], true],
])("%j enforces units and credits: %j", (args, isEnforced) => {
  expect(optionsOf(...args).throttle).toBe(isEnforced);
});
