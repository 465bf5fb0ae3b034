import { describe } from "vitest";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { storeContract } from "./contract.ts";
import { useLmdbStore } from "./support.ts";

describe("the memory store", () => storeContract(async () => new MemoryStore()));
describe("the LMDB store", () => storeContract(() => useLmdbStore()));
