import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveSettings } from "../../dist/settings/layers.js";
import { resolveShape } from "../../index.js";

const model = { id: "claude-fable-5", provider: "gateway" };

function resolve(global, project, env = {}) {
  const problems = [];
  const layers = { global: { source: "global", value: global }, project: { source: "project", value: project } };
  return { ...resolveSettings(layers, env, model, (problem) => problems.push(problem)), problems };
}

test("a model's route wins over its provider's, and that over the plain key", () => {
  const routes = { gateway: { shape: "sans13", maxImages: 40 }, "gateway/claude-fable-5": { shape: "sans15" } };
  const { reader, problems } = resolve({ shape: "8on16-bw", routes });
  expect(resolveShape(model, reader)).toMatchObject({ name: "sans15", maxImages: 40 });
  expect(problems).toEqual([]);
});

test.each([
  [{ maxFrames: 11 }, "maxFrames"],
  [{ maxFrameBytes: 3_000_001 }, "maxFrameBytes"],
  [{ routes: { gateway: { maxImages: 500 } } }, "maxImages"],
  [{ routes: { gateway: { maxEdge: 4000 } } }, "maxEdge"],
  [{ routes: { gateway: { frameTokens: 10 } } }, "frameTokens"],
  [{ keyFile: "/tmp/key" }, "keyFile"],
])("a project cannot set %j", (project, key) => {
  const { problems, ...settings } = resolve({ maxFrames: 10 }, project);
  expect(resolve({ maxFrames: 10 })).toEqual({ ...settings, problems: [] });
  expect(problems).toEqual([expect.stringMatching(new RegExp(`^project: .*${key} = `))]);
});

test.each([
  ["0", false],
  ["OFF", false],
  [" true ", true],
  ["", true],
])("PI_SNAPCOMPACT_ENABLED=%j gives %s", (text, enabled) => {
  expect(resolve({}, {}, { PI_SNAPCOMPACT_ENABLED: text })).toMatchObject({ enabled, problems: [] });
});

test("a bad variable is named, and the file's value stays", () => {
  const { maxFrames, problems } = resolve({ maxFrames: 7 }, {}, { PI_SNAPCOMPACT_MAX_FRAMES: "-1" });
  expect(maxFrames).toBe(7);
  expect(problems).toEqual([expect.stringContaining("PI_SNAPCOMPACT_MAX_FRAMES")]);
});

test("any JSON resolves to settings that the core accepts", () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.nat(5000));
  const fields = (...keys) => fc.dictionary(fc.constantFrom(...keys), value);
  const routes = fc.record({ routes: fc.record({ gateway: fields("shape", "maxImages", "maxEdge", "frameTokens") }) });
  const layer = fc.oneof(value, routes, fields("enabled", "shape", "maxFrames", "methodOrder", "routes", "__proto__"));
  fc.assert(
    fc.property(layer, layer, (global, project) => {
      const { reader, enabled, methodOrder } = resolve(global, project);
      expect(resolveShape(model, reader).width).toBeGreaterThan(0);
      expect(typeof enabled).toBe("boolean");
      expect(methodOrder.length).toBeGreaterThan(0);
    }),
    { seed: 5, numRuns: 300 },
  );
});
