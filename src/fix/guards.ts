import { posix } from "node:path";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import { isTestPath, stemOf } from "../context/paths.ts";
import type { FileEdit } from "../core/fixer.ts";
import { linesOf } from "../core/lines.ts";
import { countsOf } from "../core/lists.ts";
import { holdsMask } from "../core/mask.ts";
import { isRulesFile } from "../policy/policy.ts";
import { oneLine } from "../report/findings.ts";
import { isSourceCode, keptByPath } from "../review/selection.ts";
import { isTooLargeToParse, stillParses } from "../syntax/parse.ts";

/** What a patch was asked to deal with. */
export interface Remit {
  readonly paths: readonly string[];
  /** The words of its findings and requests, which may name a file to create. */
  readonly text: string;
  /** The files that the rules were read from. */
  readonly ruleFiles: readonly string[];
}

const AGENT_SETTINGS =
  /(?:^|\/)(?:\.(?:claude|codex|gemini|cursor|agents|windsurf|continue|vscode)\/|\.(?:mcp\.json|aider[^/]*|geminiignore)$|GEMINI\.md$)/i;
const GUARDED_FILES: readonly (readonly [string, RegExp])[] = [
  ["an agent's settings", AGENT_SETTINGS],
  ["an agent's settings", /(?:^|\/)(?:(?:CLAUDE|AGENTS|REVIEW)(?:\.\w+)?\.md|\.(?:cursor|windsurf|cline)rules)$/i],
  ["CI settings", /(?:^|\/)\.(?:github|gitea|forgejo|gitlab|circleci|buildkite|woodpecker|ci|husky|githooks)\//i],
  [
    "CI settings",
    /(?:^|\/)(?:\.?(?:gitlab-ci|travis|drone|woodpecker|azure-pipelines|bitbucket-pipelines|pre-commit-config|lefthook)\.ya?ml|Jenkinsfile|CODEOWNERS)$/i,
  ],
  ["git's settings", /(?:^|\/)\.git(?:attributes|modules|ignore)?(?:$|\/)/i],
  [
    "the checks' settings",
    /(?:^|\/)(?:(?:GNU)?makefile|justfile|\.(?:eslint|prettier|mocha|stylelint|pylint|npm|yarn|coverage|nyc)(?:rc|ignore)[^/]*|(?:eslint|jest|vitest|vite|karma|playwright|ava)\.config\.\w+|biome\.jsonc?|[tj]sconfig[^/]*\.json|\.?(?:ruff|clippy)\.toml|pyproject\.toml|(?:pytest|tox|mypy)\.ini|setup\.cfg|conftest\.py|\.flake8|\.(?:golangci|rubocop)\.\w+|phpunit\.xml[^/]*)$/i,
  ],
];
const SUPPRESSION =
  /plumbline-ignore|(?:eslint|stylelint|oxlint)-disable|(?:biome|deno-lint|prettier)-ignore|tslint:disable|@ts-(?:ignore|nocheck|expect-error)|\bnoqa\b|(?:type|pyright|mypy): ?ignore|pylint: ?(?:disable|skip)|\/\/ ?(?:nolint|lint:ignore)|\bno(?:sec|semgrep|sonar|lintnextline|pmd)\b|@Suppress|rubocop:(?:disable|todo)|#!?\[(?:allow|expect)\(|#pragma.{0,30}(?:disable|ignored)|phpcs:(?:ignore|disable)|@(?:phpstan-ignore|psalm-suppress)|(?:swiftlint|checkstyle):(?:disable|off)|shellcheck disable|(?:istanbul|[cv]8) ignore|pragma: (?:no cover|allowlist)|gitleaks:allow/gi;
const SKIP =
  /\b(?:it|test|describe|suite|context|this)\.(?:skip|only|todo|fails|failing|fixme|skipIf)\b|\b(?:x(?:it|test|describe)|f(?:it|describe))[( ]["'`]|\b(?:skip|only|todo): ?(?:true|["'])|pytest\.(?:mark\.)?(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|\.skipTest\(|\b[tb]\.Skip|@(?:Disabled|Ignore)\b|#\[ignore|\[Ignore|markTestSkipped|go:build ignore/g;
const ASSERTION =
  /\b(?:assert|expect|refute|XCTAssert|ASSERT_|EXPECT_|Assert)\w*|\.(?:should|to[A-Z]\w+)\b|\b(?:t|require)\.(?:Error|Fatal|Fail|Equal|NoError|True|is|ok|equal|deepEqual|throws)|\braises\(|^(?:it|test)[(.]|\b(?:def test_|func Test)|^(?:@Test|#\[test\])/;
const IMPORT = /^\s*(?:import|from|use|using|mod|source|#include|require\w*)\b|\b(?:require|import)\(|\bfrom ["']/;
const COMMENT = /^(?:\/\/|#(?!\[)|\/\*|\*|--)/;
const CHECK_KEYS = ["scripts", "jest", "eslintConfig", "mocha", "ava", "xo", "c8", "nyc"];

/** An agent would load these by itself, so they stay out of its checkout. */
export function isAgentSettings(path: string): boolean {
  return AGENT_SETTINGS.test(path);
}

/** The lines of `text` that `other` lacks, or has fewer times. */
function linesBeyond(text: string | null, other: string | null): string[] {
  const counts = countsOf(linesOf(other ?? ""));
  return linesOf(text ?? "").filter((line) => {
    const spare = counts.get(line) ?? 0;
    counts.set(line, spare - 1);
    return spare <= 0;
  });
}

export const addedBy = ({ before, after }: FileEdit): string[] => linesBeyond(after, before);
const removedBy = ({ before, after }: FileEdit): string[] => linesBeyond(before, after);

function gains({ before, after }: FileEdit, pattern: RegExp): boolean {
  return (after?.match(pattern)?.length ?? 0) > (before?.match(pattern)?.length ?? 0);
}

function weakensTests(edit: FileEdit, isAbout: boolean): boolean {
  if (!isTestPath(edit.path) && !edit.before?.includes("#[cfg(test)]")) return false;
  if (gains(edit, SKIP)) return true;
  const code = (text: string | null): string[] =>
    linesOf(text ?? "")
      .map(oneLine)
      .filter((line) => line !== "" && !COMMENT.test(line));
  const [before, after] = [code(edit.before), code(edit.after)];
  const assertions = (lines: readonly string[]): number => lines.filter((line) => ASSERTION.test(line)).length;
  if (isAbout) return assertions(after) < assertions(before);
  // An expected value may stand on any line, so another file's tests can only be added to.
  const added = linesBeyond(after.join("\n"), before.join("\n"));
  const removed = linesBeyond(before.join("\n"), after.join("\n"));
  return (
    removed.some((line) => !IMPORT.test(line)) ||
    added.some((line) => /^return;?$|\b(?:sys|process)\.exit\(/.test(line))
  );
}

function checkSettingsIn(manifest: string | null): string {
  try {
    const fields = JSON.parse(manifest ?? "{}");
    return JSON.stringify(CHECK_KEYS.map((key) => fields[key]));
  } catch {
    return "unreadable";
  }
}

function guardedAs({ path, before, after }: FileEdit, { ruleFiles }: Remit): string | undefined {
  if (isRulesFile(path) || ruleFiles.includes(path)) return "the review's rules";
  if (posix.basename(path) === "package.json" && checkSettingsIn(before) !== checkSettingsIn(after)) {
    return "the checks' settings";
  }
  return GUARDED_FILES.find(([, pattern]) => pattern.test(path))?.[0];
}

async function objectionTo(edit: FileEdit, remit: Remit): Promise<string | null> {
  const { path, before, after } = edit;
  const isAbout = remit.paths.includes(path);
  if (isSecretFile(path)) return `it writes ${path}, a file for secrets`;
  if ([...addedBy(edit), ...removedBy(edit)].some(holdsMask)) return `it holds a masked secret in ${path}`;
  const guarded = isAbout ? undefined : (guardedAs(edit, remit) ?? keptByPath(path));
  if (guarded) return `it touches ${path} (${guarded}), which the finding is not about`;
  if ((isSourceCode(path) || isAbout) && gains(edit, SUPPRESSION)) return `it adds a suppression to ${path}`;
  if (weakensTests(edit, isAbout)) return `it weakens the tests in ${path}`;
  if (after === null) return isAbout ? null : `it deletes ${path}, which the finding is not about`;
  if (await stillParses(path, before ?? "", after)) return null;
  return isTooLargeToParse(after) ? `${path} is too large to check its syntax` : `it breaks the syntax of ${path}`;
}

/** Why a patch must not be used, as a clause, or null. */
export async function objectionToPatch(edits: readonly FileEdit[], remit: Remit): Promise<string | null> {
  for (const edit of edits) {
    const objection = await objectionTo(edit, remit);
    if (objection) return objection;
  }
  return null;
}

/**
 * The new files that are no part of the fix, such as notes, backups and scripts for trying things out. A new file belongs
 * if it was asked for, is a test, or is used by the rest of the patch. Guarded files are left for `objectionToPatch`.
 */
export function straysIn(edits: readonly FileEdit[], remit: Remit): FileEdit[] {
  const used = edits.flatMap((edit) => (edit.before === null ? [] : addedBy(edit)));
  const wordsOf = (lines: readonly string[]): Set<string> => new Set(lines.join("\n").match(/[\w-]+/g));
  const [words, imported] = [wordsOf(used), wordsOf(used.filter((line) => IMPORT.test(line)))];
  const belongs = (edit: FileEdit): boolean => {
    const { path } = edit;
    const [name, stem] = [posix.basename(path), stemOf(path)];
    const isNamed = name.includes(".") && [remit.text, ...used].some((text) => text.includes(name));
    if (remit.paths.includes(path) || isNamed || guardedAs(edit, remit)) return true;
    if (!isSourceCode(path) || keptByPath(path) !== null) return false;
    // A test at the root is an agent's try-out. A class needs no import in its own package.
    return isTestPath(path) ? path.includes("/") : imported.has(stem) || (/^[A-Z]/.test(stem) && words.has(stem));
  };
  return edits.filter((edit) => edit.before === null && !belongs(edit));
}
