/** Gathers the licences of the crates that are linked into the addon, on any platform. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ADDON_CRATE } from "./addon.mjs";
import { capture, manifest, root } from "./project.mjs";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const RULE = `\n\n${"=".repeat(80)}\n\n`;

const PREFACE = `Printing old turns on image frames is the technique of snapcompact in oh-my-pi
(https://github.com/can1357/oh-my-pi). This package shares no code with it.

The addon embeds fonts, whose licences are in fonts/licenses/. It links the Rust
standard library (MIT OR Apache-2.0, copyright The Rust Project Developers) and
the crates below. Their licence files follow the list. Where a crate publishes
none, the standard text of its licence applies, with its authors as the holders.`;

/** Build scripts and macros run only in the compiler, so they and what they use are left out. */
function linkedCrates() {
  const filters = Object.values(manifest.prebuilt).map((target) => `--filter-platform=${target}`);
  const { packages, resolve } = JSON.parse(
    capture("cargo", ["metadata", "--format-version=1", "--locked", ...filters]),
  );
  const libraries = packages.filter(({ targets }) => !targets.some(({ kind }) => kind.includes("proc-macro")));
  const linked = new Set([libraries.find(({ name }) => name === ADDON_CRATE)]);
  for (const { id } of linked) {
    for (const { pkg, dep_kinds } of resolve.nodes.find((node) => node.id === id).deps) {
      const library = libraries.find((candidate) => candidate.id === pkg);
      if (library && dep_kinds.some(({ kind }) => kind === null)) linked.add(library);
    }
  }
  return libraries.filter((crate) => linked.has(crate) && crate.source !== null);
}

function licenceTexts({ manifest_path }) {
  const folder = dirname(manifest_path);
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n").trimEnd())
    .sort();
}

export function writeNotices() {
  const crates = linkedCrates();
  const list = crates.map(({ name, version, license, authors, repository }) =>
    [`${name} ${version} (${license})`, authors.join(", "), repository].filter(Boolean).join("\n    "),
  );
  const users = new Map();
  for (const crate of crates) {
    for (const text of licenceTexts(crate)) users.set(text, [...(users.get(text) ?? []), crate.name]);
  }
  const texts = [...users].map(([text, names]) => `For ${names.join(", ")}:\n\n${text}`);
  writeFileSync(join(root, NOTICES_FILE), `${[PREFACE, list.join("\n"), ...texts].join(RULE)}\n`);
}
