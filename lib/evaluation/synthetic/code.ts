/** Lines of source files. They look like code and are not meant to compile. */
import type { Random } from "../random.js";
import { comment } from "./prose.js";
import { adjective, method, noun, snake, typeName, variable, verb } from "./words.js";

type Line = (random: Random) => string;

interface Language {
  indent: string;
  statements: Line[];
  /** Lines that open a block inside a function. */
  openers: Line[];
  definition: Line;
  closer: string[];
  dependency: Line;
}

const TYPESCRIPT: Language = {
  indent: "  ",
  statements: [
    (r) => `const ${variable(r)} = await this.${noun(r)}.${method(r)}(${noun(r)}, { ${noun(r)}: ${r.int(0, 512)} });`,
    (r) => `const ${variable(r)} = ${noun(r)}List.filter((item) => item.${variable(r)} !== null);`,
    (r) => `${variable(r)}[${noun(r)}.id] = ${noun(r)}?.${variable(r)} ?? ${r.int(0, 9999)};`,
    (r) => `if (!${variable(r)}) throw new ${typeName(r)}Error(\`cannot ${verb(r)} \${${noun(r)}.name}\`);`,
    (r) => `${variable(r)} += ${noun(r)}[i - 1] * ${r.int(2, 64)};`,
    (r) => `logger.debug("${verb(r)} ${adjective(r)} ${noun(r)}", { ${variable(r)} });`,
    (r) => `return ${method(r)}(${variable(r)}) || [];`,
    (r) => `// ${comment(r)}`,
  ],
  openers: [
    (r) => `if (${variable(r)}.length ${r.pick([">", "<=", "===", "!=="])} ${r.int(0, 100)} && !${noun(r)}.done) {`,
    (r) => `for (const ${noun(r)} of ${variable(r)}.values()) {`,
    (r) => `while (${variable(r)} < ${noun(r)}.size) {`,
  ],
  definition: (r) => `export async function ${method(r)}(${noun(r)}: ${typeName(r)}): Promise<${typeName(r)}[]> {`,
  closer: ["}"],
  dependency: (r) => `import { ${method(r)}, type ${typeName(r)} } from "../${noun(r)}/${noun(r)}.js";`,
};

const PYTHON: Language = {
  indent: "    ",
  statements: [
    (r) => `${snake(r)} = self.${verb(r)}_${noun(r)}(${noun(r)}, timeout=${r.int(1, 300)})`,
    (r) => `${snake(r)} = [x.${noun(r)} for x in ${snake(r)} if not x.${adjective(r)}]`,
    (r) => `${noun(r)}["${snake(r)}"] = ${snake(r)}[${r.int(0, 9)}:-1]`,
    (r) => `raise ${typeName(r)}Error(f"${adjective(r)} ${noun(r)}: {${snake(r)}!r}")`,
    (r) => `assert len(${snake(r)}) == ${r.int(0, 256)}`,
    (r) => `return ${snake(r)} or None`,
    (r) => `# ${comment(r)}`,
  ],
  openers: [
    (r) => `if ${snake(r)} is not None and ${noun(r)}.count >= ${r.int(1, 99)}:`,
    (r) => `for i, ${noun(r)} in enumerate(${snake(r)}):`,
    (r) => `with ${verb(r)}_${noun(r)}(${snake(r)}) as ${noun(r)}:`,
  ],
  definition: (r) => `def ${verb(r)}_${snake(r)}(self, ${noun(r)}: ${typeName(r)}, strict=False) -> dict[str, int]:`,
  closer: [],
  dependency: (r) => `from ${noun(r)}.${noun(r)} import ${typeName(r)}, ${verb(r)}_${noun(r)}`,
};

const YAML: Language = {
  indent: "  ",
  statements: [
    (r) => `${snake(r)}: ${r.int(0, 65535)}`,
    (r) => `${verb(r)}_${noun(r)}: ${r.pick(["true", "false", "null"])}`,
    (r) => `${noun(r)}_image: "${noun(r)}/${noun(r)}:${r.int(0, 9)}.${r.int(0, 30)}.${r.int(0, 12)}"`,
    (r) => `${snake(r)}: [${noun(r)}, ${noun(r)}, ${noun(r)}]`,
    (r) => `${noun(r)}_timeout: ${r.int(1, 900)}s  # ${adjective(r)} ${noun(r)} only`,
  ],
  openers: [(r) => `${snake(r)}:`],
  definition: (r) => `${noun(r)}-${noun(r)}:`,
  closer: [],
  dependency: (r) => `# ${comment(r)}`,
};

function languageOf(file: string): Language {
  if (file.endsWith(".py")) return PYTHON;
  return file.endsWith(".yaml") ? YAML : TYPESCRIPT;
}

function block(random: Random, language: Language, opener: Line, depth: number): string[] {
  const margin = language.indent.repeat(depth);
  const body = random.several(2, 5, () =>
    depth < 2 && random.chance(0.25)
      ? block(random, language, random.pick(language.openers), depth + 1)
      : margin + language.indent + random.pick(language.statements)(random),
  );
  return [margin + opener(random), ...body.flat(), ...language.closer.map((closer) => margin + closer)];
}

/** One line in the language of `file`, without indentation. */
export function statement(random: Random, file: string): string {
  return random.pick(languageOf(file).statements)(random);
}

/** One function, or one section of YAML. */
export function definition(random: Random, file: string): string[] {
  const language = languageOf(file);
  return block(random, language, language.definition, 0);
}

/** A file of up to `most` definitions. */
export function source(random: Random, file: string, most: number): string[] {
  const head = random.several(1, 4, () => languageOf(file).dependency(random));
  return head.concat(...random.several(1, most, () => ["", ...definition(random, file)]));
}
