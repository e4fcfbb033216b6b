import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import {
  applyCalibration,
  calibrate,
  loadCalibration,
  removeCalibration,
  resolveShape,
  saveCalibration,
  suggestCalibration,
} from "../../index.js";
import { billing, scriptedReader } from "./scripted-reader.mjs";

const model = { id: "some-vision-model", provider: "gateway" };
const elsewhere = { ...model, provider: "other" };
const run = (ask = scriptedReader({ bill: billing(({ tokens }) => 3 * tokens) }), reader = model) =>
  calibrate({ model: reader, frameSize: 640, seed: 1, ask });

let file;
beforeEach(() => {
  const dir = mkdtempSync(join(tmpdir(), "snapcompact-"));
  file = join(dir, "new", "calibrations.json");
  return () => rmSync(dir, { recursive: true });
});

test("auto uses a calibration on its own route, until it is undone", async () => {
  const resolved = (reader) => resolveShape(reader, applyCalibration({ model: reader }, loadCalibration(file, reader)));
  const result = await run();
  saveCalibration(file, result);
  expect(loadCalibration(file, model)).toMatchObject({ shape: "sans9", exact: 48, asked: 48 });
  expect(resolved(model)).toMatchObject({ name: "sans9", width: result.frameSize, frameTokens: result.frameTokens });
  expect(resolved(elsewhere)).toEqual(resolveShape(elsewhere));

  saveCalibration(file, { ...result, route: "other/some-vision-model" });
  expect([removeCalibration(file, model), removeCalibration(file, model)]).toEqual([true, false]);
  expect(resolved(model)).toEqual(resolveShape(model));
  expect(resolved(elsewhere).name).toBe("sans9");
});

test("a run that earns nothing withdraws the earlier calibration", async () => {
  saveCalibration(file, await run());
  expect(saveCalibration(file, await run(async () => "I see no image."))).toBeUndefined();
  expect(loadCalibration(file, model)).toBeUndefined();
});

test("the user's own settings win", async () => {
  const saved = saveCalibration(file, await run());
  for (const own of [{ shape: "sans15" }, { frameSize: 1400 }]) {
    expect(applyCalibration({ model, ...own }, saved)).toEqual({ model, ...own });
  }
  const route = { frameTokens: 9, maxImages: 3 };
  expect(applyCalibration({ model, shape: "auto", route }, saved)).toMatchObject({ shape: "sans9", route });
  expect(applyCalibration({ model, frameSize: 512 }, saved)).toEqual({ model, shape: "sans9", frameSize: 512 });
});

test("calibration is suggested once a route, and never for a calibrated or blind model", async () => {
  saveCalibration(file, await run());
  const models = [
    elsewhere,
    elsewhere,
    model,
    { id: "coder", input: ["text"] },
    { id: "__proto__" },
    { id: "__proto__" },
  ];
  expect(models.map((reader) => suggestCalibration(file, reader))).toEqual([true, false, false, false, true, false]);
});

test("a file saved with a byte order mark and CRLF reads the same", async () => {
  const saved = saveCalibration(file, await run());
  writeFileSync(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  expect(loadCalibration(file, model)).toEqual(saved);
});

test.each(['{"version":1,"rou', "[]", '{"theme":"dark"}', '{"version":2,"routes":{}}'])(
  "a file holding %s is named and left as it is",
  (content) => {
    suggestCalibration(file, elsewhere);
    writeFileSync(file, content);
    const failure = expect.objectContaining({ code: "STORE_FAILED", message: expect.stringContaining(file) });
    for (const call of [loadCalibration, suggestCalibration, removeCalibration]) {
      expect(() => call(file, model)).toThrow(failure);
    }
    expect(readFileSync(file, "utf8")).toBe(content);
  },
);

test("a damaged entry is reported, and can be undone", async () => {
  saveCalibration(file, await run());
  writeFileSync(file, readFileSync(file, "utf8").replace("sans9", "sans1"));
  expect(() => loadCalibration(file, model)).toThrow("damaged entry for gateway/some-vision-model");
  removeCalibration(file, model);
  expect(loadCalibration(file, model)).toBeUndefined();
});
