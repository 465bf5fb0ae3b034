import { expect, test } from "vitest";
import { useCrowd } from "../relay/crowd.ts";

test("relayed connections run into each quota at its full size, on one running server", async () => {
  const { fillTo, api, clock } = await useCrowd();
  expect(await fillTo(50)).toContain("limit 50, in use 50");

  await api("PATCH", "", { connectionPack: 500 });
  expect(await fillTo(835)).toContain("limit 835, in use 835");
  await clock.advance(15 * 60_000);
  expect(await api("GET", "/usage")).toMatchObject({
    pack: 500,
    peakConnections: 835,
    overageConnections: 335,
  });

  await api("PATCH", "", { quotaPreset: "flat", connectionPack: 5 });
  expect(await fillTo(2000)).toContain("limit 2,000, in use 2,000");
  await api("PATCH", "", { connectionQuota: 2050 });
  expect(await fillTo(2050)).toContain("limit 2,050, in use 2,050");
});
