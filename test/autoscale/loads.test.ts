import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { assembleLoad } from "../../src/autoscale/loads/assemble.ts";
import { readSeries } from "../../src/autoscale/loads/read-load.ts";
import { URI } from "./support.ts";

const GAP = Number.NaN;
const START = Date.parse("2030-01-31T13:00:00Z");

/** With a capacity of 100, the load is the file's own values. */
async function read(files, options: object = { unitCapacity: 100 }) {
  const series = [];
  for (const file of [files].flat()) series.push(...(await readSeries("f", Buffer.from(file), options)));
  return assembleLoad(series, options);
}
const valuesOf = async (files, options = undefined) => [...(await read(files, options)).load.cpu];
const refusalOf = (files, options = undefined) =>
  read(files, options).then(undefined, ({ message }) => message);

describe("CSV", () => {
  test.each([
    "time,load\n2030-01-31T13:00:00Z,1250.5\n2030-01-31T13:01:00Z,20",
    "\uFEFFsep=;\r\nLast, von heute\r\nStand;31.01.2030\r\n\r\nZeit;Last\r\n31.01.2030 13:00;1.250,5\r\n;\r\n31.01.2030 13:01;20\r\nSumme;1270,5",
    'When,Requests\n"1/31/2030, 1:00:00 PM","1,250.50"\n# a remark\n"1/31/2030, 1:01:00\u202fPM",20\n',
    "2030-01-31 14:01+01:00\t20\r2030-01-31 08:00-0500\t1 250,5",
    ",value,host,time\n0,1250.5,a,31-Jan-30 13:00\n1,20,a,31-Jan-30 13:01",
    'date, time, load\n"Thursday, January 31, 2030", "13:00", 1250.5\nJan 31 2030, 13:01, 2e1',
    `ts|v\n${START / 1000}|1250.5\n${START + 60_000}|20`,
    "Time,Load\n47514.5416666666,1250.5\n47514.5423611111,20",
    "start,end,load\n(UTC),(UTC),(1/s)\n2030/01/31 13:00,2030/01/31 13:01,1250.5\nstart,end,load\n2030/01/31 13:01,2030/01/31 13:02,20",
    "t,v\n2030-01-31 13:00:00,1000\n2030-01-31 13:00:30,1501\n2030-01-31 13:01:00,20\n2030-01-31 13:02:00,n/a",
    "time,value,total,average,count\n2030-01-31T13:00Z,1250.5,1,2,3\n2030-01-31T13:01Z,20,1,2,3",
    Buffer.from("\uFEFFt\tv\r\n2030-01-31 13:00\t1250.5\r\n2030-01-31 13:01\t20", "utf16le"),
    Buffer.from("\uFEFFt,v\n2030-01-31 13:00,1250.5\n2030-01-31 13:01,20", "utf16le").swap16(),
  ])("spelling %# gives the same load", async (text) => {
    const { load } = await read(text);
    expect([load.startMs, ...load.cpu]).toEqual([START, 1250.5, 20]);
  });

  test.each([
    [
      "t,v\n01/02/2030 00:00,1\n01/02/2030 00:01,1",
      /row 2: .*'01\/02\/2030 00:00'.*--date-order dmy or --date-order mdy/,
    ],
    ["t,v\n13/01/2030 00:00,1\n01/14/2030 00:00,1", /row 3: .*day first.*--date-order/],
    ["title\nt,a,b\n2030-01-31 13:00,1,2", /row 2: .*'a' or 'b'.*--column/],
    ["t,a,a\n2030-01-31 13:00,1,2", /row 1: .*--column, by its name or its number/],
    ["sent,seen,v\n2030-01-31 13:00,2030-01-31 13:00,2", /row 1: .*--time-column: 'sent' or 'seen'/],
    ["t;v\n2030-01-31 13:00;1,250\n2030-01-31 13:01;2,500", /row 2: '1,250' is ambiguous.*--decimal-mark/],
    ["t,v\n2030-01-31 13:00,12,5\n2030-01-31 13:01,13,5", /row 2: The row has more cells/],
    [
      "t,v\n2030-01-31 13:00,1\n2030-02-30 13:01,1\n2030-01-31 13:02,1",
      /row 3: '2030-02-30 13:01' is not a time/,
    ],
    ["t,v\n2030-01-31 13:00,1\n2030-01-31 13:01,1\n2030-01-31 13:02,1o", /row 4: '1o' is not a number/],
    ["t,v\n2030-01-31 13:00,1\n2030-01-31 13:01,-1", /row 3: '-1' is negative/],
    ['t,v\n2030-01-31 13:00,1\n"2030-01-31 13:01,1', /row 3: A double quote/],
    ["t,v\n2030-01-31 13:00,1\n2130-01-31 13:01,1", /may last 5 years/],
    [`t,v\n"${"2030-01-31 13:00,1\n".repeat(30_000)}`, /row 2: The row runs on/],
    [`${"/".repeat(200)}\nt,v\n1,1`, /No column of times/],
    ["t,v\n", /It has no values/],
    ["t,v\nsoon,1", /No column of times/],
    [Buffer.from("t,v", "utf16le"), /UTF-8/],
  ])("doubt or fault %# is named", async (text, message) => expect(await refusalOf(text)).toMatch(message));

  test("the last of uneven rows does not run into another hour", async () => {
    const text = "t,v\n2030-01-31 13:00,1\n2030-01-31 13:30,3\n2030-01-31 14:10,2\n2030-01-31 15:59,2";
    expect(await valuesOf(text)).toHaveLength(180);
  });

  test.each([".", ","])("numbers with the mark '%s' are rounded as JavaScript rounds them", async (mark) => {
    const numbers = Array.from({ length: 300 }, (_, row) => (Math.PI * 1.07 ** row).toFixed((row + 1) % 13));
    const rows = numbers.map((text, row) => `${START + row * 60_000};${text.replace(".", mark)}`);
    const [{ values }] = await readSeries("f", Buffer.from(["t;v", ...rows].join("\n")), {});
    expect([...values]).toEqual(numbers.map(Number));
  });

  test("each flag settles its doubt", async () => {
    const text = "t;a;b\n01/02/2030 00:00;7;1,250";
    const { load } = await read(text, {
      unitCapacity: 100,
      dateOrder: "mdy",
      column: "B",
      decimalMark: "comma",
    });
    expect([load.startMs, ...load.cpu]).toEqual([Date.parse("2030-01-02"), 1.25]);
    const other = await read(text, {
      unitCapacity: 100,
      dateOrder: "dmy",
      column: "3",
      decimalMark: "point",
    });
    expect([other.load.startMs, ...other.load.cpu]).toEqual([Date.parse("2030-02-01"), 1250]);
  });

  test("a value holds until the next row, an empty cell is a gap, and so is an outage among even rows", async () => {
    const row = (minute, value) => `${new Date(START + minute * 60_000).toISOString()},${value}`;
    expect(await valuesOf([row(0, 1), row(2, ""), row(4, 2), row(8, 3)].join("\n"))).toEqual([
      1,
      1,
      GAP,
      GAP,
      2,
      2,
      2,
      2,
      3,
      3,
    ]);
    const even = Array.from({ length: 20 }, (_, minute) => row(minute, 5));
    expect((await read([...even, row(50, 5)].join("\n"))).facts.missingMinutes).toBe(0);
    expect((await read([...even, row(200, 5)].join("\n"))).facts.missingMinutes).toBe(180);
    expect((await read([row(0, 1), row(10, 2), row(600, 1)].join("\n"))).facts.missingMinutes).toBe(0);
  });

  test.each(["Europe/Berlin", "w. europe standard time"])(
    "in %s the repeated hour comes twice",
    async (timeZone) => {
      const rows = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"].map(
        (time, at) => `2030-10-27 ${time},${at}`,
      );
      for (const text of [rows.join("\n"), rows.toReversed().join("\n")]) {
        const { load, facts } = await read(text, { unitCapacity: 100, timeZone });
        expect(facts).toMatchObject({
          from: "2030-10-26T23:30:00Z",
          minutes: 180,
          timeZone: "Europe/Berlin",
        });
        expect([...load.cpu].filter((_, minute) => minute % 30 === 0)).toEqual([0, 1, 2, 3, 4, 5]);
      }
    },
  );

  test("percentages are multiplied by the units held, and 100% is more than those carry", async () => {
    const text =
      "Time,CPU (Avg),CPU (Max),Memory %,Units\n2030-01-31 13:00,30%,60,10,2\n2030-01-31 13:01,100,100,20,4";
    const { load, facts } = await read(text, {});
    expect([load.cpu[0], load.cpuMaximum[0], ...load.memory]).toEqual([60, 120, 20, 80]);
    expect([load.cpu[1] > 400, facts.saturatedMinutes]).toEqual([true, 1]);
    expect((await valuesOf(text, { units: 1 }))[0]).toBe(30);
    expect(await refusalOf("t,cpu\n2030-01-31 13:00,30", {})).toMatch(/--units N/);
    expect(await refusalOf("t,v\n2030-01-31 13:00,30", {})).toMatch(/--unit-capacity/);
    expect(await refusalOf("t,v\n2030-01-31 13:00,3000", { units: 2 })).toMatch(/no percentage/);
  });

  test("CPU that never exceeds 1 may be a fraction", async () => {
    const text = "t,cpu\n2030-01-31 13:00,0.55";
    expect(await refusalOf(text, { units: 1 })).toMatch(/row 1: .*--full-scale/);
    expect(await valuesOf(text, { units: 1, fullScale: "1" })).toEqual([55]);
    expect(await valuesOf(text, { units: 1, fullScale: "100" })).toEqual([0.55]);
    expect(await valuesOf(`${text}%`, { units: 1 })).toEqual([0.55]);
  });

  test("a file of many chunks keeps its rows' numbers, and its late evidence of a decimal mark", async () => {
    const timeOf = (minute) => new Date(START + minute * 60_000).toISOString();
    const rows = Array.from(
      { length: 12_000 },
      (_, minute) => `"${timeOf(minute)}";"${minute < 5000 ? "" : "1,250"}"`,
    );
    const values = await valuesOf([...rows, `${timeOf(12_000)};0,5`].join("\n"));
    expect([values.length, values[0], values.at(-2), values.at(-1)]).toEqual([7001, 1.25, 1.25, 0.5]);
    expect(await refusalOf([...rows, "soon;1", rows[0]].join("\n"))).toMatch(
      /row 12001: 'soon' is not a time/,
    );
  });

  test("a long table is split by its metrics and entities", async () => {
    const rows = ["NamespaceCpuUsage,,40", "ActiveMessages,Orders,7", "ActiveMessages,other,9"];
    const text = [
      "TimeGenerated,MetricName,EntityName,Average",
      ...rows.map((row) => `2030-01-31 13:00,${row}`),
    ];
    const { load } = await read(text.join("\n"), { units: 2 });
    expect([...load.cpu]).toEqual([80]);
    expect(load.recorded.map(({ dimensions, values }) => [dimensions.entityname, ...values])).toEqual([
      ["orders", 7],
      ["other", 9],
    ]);
  });
});

describe("Azure Monitor's JSON", () => {
  const metric = (name, key, values, stepMinutes = 1) => ({
    id: `${URI}/providers/Microsoft.Insights/metrics/${name}`,
    name: { value: name },
    timeseries: [
      {
        data: values.map((value, at) => {
          return { timeStamp: new Date(START + at * stepMinutes * 60_000).toISOString(), [key]: value };
        }),
      },
    ],
  });
  const exported = (interval, ...value) => JSON.stringify({ interval, value });
  const CPU = exported("PT1M", metric("NamespaceCpuUsage", "average", [10, undefined, null, 20, 30, null]));

  test("the units come from ObservedCapacity, or from the activity log's actions that did not fail", async () => {
    const capacity = exported("0:01:00", metric("ObservedCapacity", "average", [null, 2, null, null, 4]));
    expect(await valuesOf([CPU, capacity], {})).toEqual([20, GAP, GAP, 40, 120]);

    const event = (correlationId, minute, from, to, status) => ({
      correlationId,
      eventTimestamp: `2030-01-31T13:0${minute}:10.1234567+00:00`,
      status: { value: status },
      properties: { OldInstancesCount: `${from}`, NewInstancesCount: `${to}` },
    });
    const log = [
      event("b", 4, 4, 8, "Failed"),
      event("b", 4, 4, 8, "Started"),
      event("a", 3, 2, 4, "Succeeded"),
    ];
    expect(await valuesOf([CPU, JSON.stringify(log)], {})).toEqual([20, GAP, GAP, 80, 120]);
  });

  test("a total over five minutes is the load as it stands, and a fifth of that to a rule", async () => {
    const { load } = await read(exported("PT5M", metric("IncomingMessages", "total", [50], 5)));
    expect([load.cpu[4], load.recorded[0].values[4]]).toEqual([50, 10]);
  });

  test.each(["PT1H", "1:00:00"])("averages over %s get the command for a finer export", async (interval) => {
    const hourly = exported(interval, metric("NamespaceCpuUsage", "average", [10, 20], 60));
    expect(await refusalOf(hourly, { units: 1 })).toMatch(
      new RegExp(
        `az monitor metrics list --resource ${URI} .*--interval PT1M .*--end-time 2030-01-31T15:00:00Z`,
      ),
    );
    expect(await valuesOf(hourly, { units: 1, coarse: true })).toHaveLength(120);
    expect(await refusalOf(hourly.replace("g1", "$(id)"), { units: 1 })).toContain("NAMESPACE_RESOURCE_ID");
  });

  test("other JSON is refused", async () => {
    expect(await refusalOf('{"profiles": []}')).toMatch(/neither metrics nor scale actions/);
    expect(await refusalOf('{"value":\n[')).toMatch(/^f:2:2: /);
    expect(await refusalOf('{"a":'.repeat(50_000))).toMatch(/^f/);
  });
});

describe("a workbook", () => {
  const text = (value) => `t="inlineStr"><is><t>${value}</t></is>`;
  const cell = (value, column, row) => {
    const content = typeof value === "string" ? text(value) : `s="${value > 40_000 ? 1 : 0}"><v>${value}</v>`;
    return `<c r="${"ABC"[column]}${row + 1}" ${content}</c>`;
  };
  const sheetOf = (rows) =>
    `<worksheet><sheetData>${rows.map((row, at) => `<row r="${at + 1}">${row.map((value, column) => cell(value, column, at)).join("")}</row>`).join("")}</sheetData></worksheet>`;

  function workbookOf(sheets) {
    const names = Object.keys(sheets);
    const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    const links = [...names.map((name) => [name, "worksheet"]), ["styles", "styles"]];
    const parts = {
      "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join("")}</sheets></workbook>`,
      "xl/_rels/workbook.xml.rels": `<Relationships>${links.map(([id, kind]) => `<Relationship Id="${id}" Type="${type}/${kind}" Target="${id}.xml"/>`).join("")}</Relationships>`,
      "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
      ...Object.fromEntries(names.map((name) => [`xl/${name}.xml`, sheetOf(sheets[name])])),
    };
    return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)])));
  }
  const CHART = [
    ["Exported", 47514.6],
    [],
    ["Local time", "CPU (Avg), orders"],
    [47514.5416666666, 30],
    [47514.5423611111, 45.5],
  ];

  test("its table is found below the title rows, on whichever sheet has one", async () => {
    const { load } = await read(workbookOf({ About: [["Notes"]], Data: CHART }), {
      units: 2,
      timeZone: "+01:00",
    });
    expect([load.startMs, ...load.cpu]).toEqual([START - 3_600_000, 60, 91]);
  });

  test("two sheets with a load need --sheet, and a damaged or inflated file is refused", async () => {
    const workbook = workbookOf({ May: CHART, June: CHART });
    expect(await refusalOf(workbook)).toMatch(/--sheet: 'May' or 'June'/);
    expect(await valuesOf(workbook, { units: 1, sheet: "june" })).toEqual([30, 45.5]);
    expect(await refusalOf(workbook.subarray(0, 200))).toMatch(/cannot be read as an .xlsx/);

    const inflated = Buffer.from(zipSync({ "sheet.xml": Buffer.from("<a/>") }, { level: 0 }));
    inflated.writeUInt32LE(2 ** 30, inflated.indexOf("PK\x01\x02") + 24);
    expect(await refusalOf(inflated)).toMatch(/more than 256 MiB/);
  });
});
