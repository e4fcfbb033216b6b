import type { Entry } from "./entry.js";

/**
 * The path from a root to the last entry of the file, which is where both hosts resume.
 *
 * Where a parent is lost, a host forgets all that came before. This goes on at the line above instead, and says so.
 */
export function activeBranch(entries: readonly Entry[], warnings: string[]): Entry[] {
  const positions = new Map(entries.map(({ id }, position) => [id, position]));
  const branch = new Set<Entry>();
  const orphans: number[] = [];
  let position = entries.length - 1;
  for (let entry = entries[position]; entry !== undefined; entry = entries[position]) {
    if (branch.has(entry)) {
      warnings.push(
        `The entry on line ${entry.line} is its own ancestor; whatever came before that loop was not read.`,
      );
      break;
    }
    branch.add(entry);
    if (entry.parentId === null) break;
    const parent = entry.parentId === undefined ? position - 1 : positions.get(entry.parentId);
    if (parent === undefined) orphans.push(entry.line);
    position = parent ?? position - 1;
  }
  if (orphans.length > 0) {
    const others = orphans.length > 1 ? ` (and of ${orphans.length - 1} more)` : "";
    warnings.push(
      `The parent of the entry on line ${orphans.at(-1)}${others} is missing; it was taken to follow the entry above it.`,
    );
  }
  return [...branch].reverse();
}
