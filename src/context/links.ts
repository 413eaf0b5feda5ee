import type { CodeFile } from "./code-files.ts";
import { reach } from "./modules.ts";
import { mentions, snakeCase } from "./names.ts";
import { platformOf, sameFolder } from "./paths.ts";

/** Where code sees the rest of its folder without an import. */
const PACKAGED = ["go", "java", "csharp", "swift", "php"];
/** Where a name from another file is always imported. */
const EXPLICIT = ["javascript", "python", "go", "rust"];

export function needsImport(path: string): boolean {
  return EXPLICIT.includes(platformOf(path) ?? "");
}

/** How plainly `from` can see the file at `path`: 3 for itself or an import of it, 2 for its package, 1 for a folder above it. */
export function linkTo(from: CodeFile, path: string): number {
  if (from.path === path) return 3;
  const reached = Math.max(0, ...from.imports.map((each) => reach(each, path)));
  if (reached === 2) return 3;
  const packaged = PACKAGED.includes(platformOf(path) ?? "");
  return packaged && (sameFolder(from.path, path) || reached === 1) ? 2 : reached;
}

/** The name of the type that a qualified name is in. */
export function ownerOf(qualified: string): string {
  return qualified.split(".").at(-2) ?? "";
}

/** Whether a file names a type, or a variable that is called after it, as `userStore` or `user_store` is after `UserStore`. */
export function knowsType(file: CodeFile, type: string): boolean {
  const camel = type.charAt(0).toLowerCase() + type.slice(1);

  return [type, camel, snakeCase(type)].some((word) => mentions(file.text, word));
}
