import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";

const JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/** The steps and commands of a language whose folder has a `pom.xml`, and a class `Driver` in `src`. */
export function mavenProject(folder, cache) {
  const librariesFolder = join(cache, "libraries");
  const classes = join(cache, "classes");
  const libraries = join(librariesFolder, "*");
  const sources = readdirSync(join(folder, "src")).map((name) => join("src", name));
  const shared = ["Authority.java", "Figure.java"].map((name) => join(import.meta.dirname, name));
  return {
    steps: {
      toolchain: [
        ["javac", "-version"],
        ["mvn", "-version"],
      ],
      fetch: [
        // A library of an earlier version must not stay on the class path.
        () => rm(librariesFolder, { recursive: true, force: true }),
        ["mvn", "-B", "-q", "dependency:copy-dependencies", `-DoutputDirectory=${librariesFolder}`],
      ],
      build: [
        ["javac", "-proc:none", "-encoding", "UTF-8", "-cp", libraries, "-d", classes, ...shared, ...sources],
      ],
    },
    driver: [...JAVA, "-cp", [classes, libraries].join(delimiter), "Driver"],
    example: [...JAVA, "-cp", libraries, "Hello.java"],
  };
}
