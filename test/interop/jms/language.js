import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { microsoftScenarios, scenarios } from "./scenarios.js";

const JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

export default ({ cache, checkout }) => {
  const librariesFolder = join(cache, "libraries");
  const classes = join(cache, "classes");
  const libraries = join(librariesFolder, "*");
  const sources = readdirSync(new URL("src", import.meta.url)).map((name) => join("src", name));
  const driver = (name, list) => ({
    name,
    command: [...JAVA, "-cp", [classes, libraries].join(delimiter), "Driver", name],
    scenarios: list,
  });
  return {
    toolchain: [
      ["javac", "-version"],
      ["mvn", "-version"],
    ],
    fetch: [
      // A library of an earlier version must not stay on the class path.
      () => rm(librariesFolder, { recursive: true, force: true }),
      ["mvn", "-B", "-q", "dependency:copy-dependencies", `-DoutputDirectory=${librariesFolder}`],
    ],
    build: [["javac", "-proc:none", "-cp", libraries, "-d", classes, ...sources]],
    drivers: [
      driver("qpid-jms", scenarios),
      driver("azure-servicebus-jms", [...scenarios, ...microsoftScenarios]),
    ],
    example: { command: [...JAVA, "-cp", libraries, "Hello.java"], cwd: join(checkout, "examples/jms") },
  };
};
