import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { model, scratch, session } from "./support.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const pages = ["README.md", "SECURITY.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith(".md"),
);
const examples = (page) => [...read(page).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);

test.each([
  ["README.md", examples("README.md")[0], /^\d+ tokens became \d+\n$/],
  ["docs/api.md, the harness", examples("docs/api.md")[0], /^\d+ turn \d+, .*test/s],
  ["docs/api.md, the pages", examples("docs/api.md")[1], /^\d+ \[.*\] 5 \d+ claude-fable\n$/s],
])("the example in %s runs", (_, code, printed) => {
  const cwd = scratch();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/snapcompact"), "junction");
  const given = JSON.stringify({ messages: session(1, 200_000), model, dir: "store" });
  writeFileSync(join(cwd, "example.mjs"), `const { messages, model, dir } = ${given};\n${code}`);
  expect(execFileSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8", env: { NO_COLOR: "1" } })).toMatch(
    printed,
  );
});

test.each(pages)("each link in %s leads somewhere", (page) => {
  for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
    const target = file ? join(dirname(page), file) : page;
    expect(existsSync(join(root, target)), link).toBe(true);
    const slug = (heading) =>
      heading
        .replace(/^#+ |[^\w -]/g, "")
        .toLowerCase()
        .replaceAll(" ", "-");
    if (anchor)
      expect(
        read(target)
          .match(/^#+ .*/gm)
          .map(slug),
        link,
      ).toContain(anchor);
  }
});

test("the crates have the package's version, which keeps one release's cached frames from the next", () => {
  expect(read("Cargo.toml")).toContain(`\nversion = "${JSON.parse(read("package.json")).version}"\n`);
});
