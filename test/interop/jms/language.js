import { join } from "node:path";
import { mavenProject } from "../jvm/maven.js";
import { microsoftScenarios, scenarios } from "./scenarios.js";

export default ({ cache, checkout }) => {
  const { steps, driver, example } = mavenProject(import.meta.dirname, cache);
  const library = (name, list) => ({ name, command: [...driver, name], scenarios: list });
  return {
    ...steps,
    drivers: [
      library("qpid-jms", scenarios),
      library("azure-servicebus-jms", [...scenarios, ...microsoftScenarios]),
    ],
    example: { command: example, cwd: join(checkout, "examples/jms") },
  };
};
