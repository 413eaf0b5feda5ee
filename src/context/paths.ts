import { posix } from "node:path";
import { languageOf } from "../syntax/languages.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|mocks?|e2e|testdata|fixtures|testsuite|playwright)\//i;
const TEST_FILE = /(^|\/)(test|mock)_[^/]*$|[._-](test|spec|e2e|mock|stories)s?\.\w+$|[a-z](Tests?|IT|Spec)\.\w+$/;

export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

/** The file's name without folders and extensions. */
export function stemOf(path: string): string {
  return posix.basename(path).replace(/(?<=.)\..*/s, "");
}

/** Languages that call one another have the same value. */
export function platformOf(path: string): string | undefined {
  const family = languageOf(path)?.family;
  return family === "kotlin" ? "java" : family;
}

export function sameFolder(a: string, b: string): boolean {
  return posix.dirname(a) === posix.dirname(b);
}

/** From 0 for files with no folder in common to 1 for one folder. */
export function nearness(a: string, b: string): number {
  const [first, second] = [a.split("/").slice(0, -1), b.split("/").slice(0, -1)];
  let shared = 0;
  while (shared < first.length && first[shared] === second[shared]) shared++;
  return (shared + 1) / (Math.max(first.length, second.length) + 1);
}
