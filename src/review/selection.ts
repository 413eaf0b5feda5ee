import { isSecretFile } from "../checks/secrets/secret-files.ts";
import type { FileChange, Side } from "../core/change.ts";
import { textOf } from "../core/lines.ts";

interface SelectionOptions {
  readonly excluded: (path: string) => boolean;
  /** The change may be someone else's, so nothing that it does to an existing file may hide that file. */
  readonly guarded: boolean;
}

interface KeptFromModel {
  readonly status: "rules-only" | "skipped";
  readonly reason: string;
}

const KINDS: Readonly<Record<Exclude<FileChange["kind"], "text">, string>> = {
  binary: "binary file",
  symlink: "symbolic link",
  submodule: "submodule",
  repository: "another git repository",
  oversized: "too large",
  unreadable: "could not be read",
};

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const LOCK_FILES = words(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml shrinkwrap.yaml go.sum go.work.sum
  packages.lock.json package.resolved cartfile.resolved .terraform.lock.hcl conda-lock.yml pylock.toml`);
const LOCK_SUFFIX = /\.(?:lock|lockb|lockfile)$/;
const VENDORED = /(?:^|\/)(vendor|vendored|node_modules|bower_components|third[_-]?party|Pods|site-packages|\.yarn)\//;
const GENERATED_FOLDER = /(?:^|\/)(?:__generated__|__snapshots__)\//;
const GENERATED_NAME =
  /(?:\.pb\.(?:go|cc|h|swift|dart)|\.pb\.gw\.go|_pb2(?:_grpc)?\.pyi?|_pb\.(?:js|ts|d\.ts|rb)|[._]generated\.\w+|\.gen\.(?:go|tsx?)|\.(?:g|freezed)\.dart|\.(?:designer|g)\.cs|\.(?:[cm]?js|css|d\.ts)\.map|\.snap)$|^zz_generated|^\.pnp\.c?js$/;
const MINIFIED_NAME = /[.-]min\.(?:[cm]?js|css)$/;
const MINIFIABLE = /\.(?:[cm]?js|css)$/;

const COMMENT = /^\s*(?:\/\/|\/\*|\*|#|--|;|<!--|"""|%)/;
/** Each says so of the file itself, at the start of a comment, so that a generator's own source is not mistaken. */
const GENERATED_MARKERS = [
  /^\W*(?:@generated\b|auto-generated\s*\/?>)/,
  /^\W*(?:code|this (?:file|code) (?:is|was|has been)) (?:auto-?|automatically )?generated (?:by|from|with|using|automatically)\b/i,
  /^\W*(?:this (?:file|code) (?:is|was|has been)|this is an?) (?:auto-?|automatically )generated\b/i,
  /^\W*(?:code |this file is )?(?:auto-?|automatically )?generated\b.*\bdo not (?:edit|modify)\b/i,
  /^\W*do not (?:edit|modify)\b.*generated\b/i,
];
const SECRET_REASON = "may hold secrets";
const HEADER_LENGTH = 3000;
const LONG_LINE = 1000;

const SOURCE_EXTENSIONS =
  words(`ts tsx mts cts js jsx mjs cjs vue svelte astro py pyi go java kt kts scala groovy rs c h
  cc cpp cxx hh hpp hxx cu m mm cs fs vb rb rake php swift dart lua pl pm r jl ex exs erl hs ml clj cljs elm nim zig sol
  sh bash zsh fish ps1 bat sql proto graphql tf cmake gradle css scss sass less html erb haml hbs ejs jinja j2 twig
  liquid tmpl jsp cshtml razor`);
const SOURCE_NAMES = words("dockerfile containerfile makefile rakefile gemfile jenkinsfile cmakelists.txt");

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).toLowerCase();
}

/** Untracked files reach a model only if this holds: the others are often notes, data or credentials. */
export function isSourceCode(path: string): boolean {
  const name = nameOf(path);
  return SOURCE_NAMES.has(name) || SOURCE_EXTENSIONS.has(/\.(\w+)$/.exec(name)?.[1] ?? "");
}

/** Why no model sees a file, or null if one should. Rules still run on a `rules-only` file. */
export function keptFromModel(file: FileChange, { excluded, guarded }: SelectionOptions): KeptFromModel | null {
  const withNote = (reason: string): string => (file.note ? `${reason} (${file.note})` : reason);
  const oldPath = file.oldPath ?? file.path;
  if (excluded(file.path) && (!guarded || excluded(oldPath))) {
    return { status: "skipped", reason: "excluded by settings.exclude" };
  }
  if (file.kind !== "text") return { status: "skipped", reason: withNote(KINDS[file.kind]) };
  const reason =
    privateReason(file) ??
    machineReason(file, guarded) ??
    (file.edits.length > 0 ? null : withNote(withoutEdits(file)));
  return reason === null ? null : { status: "rules-only", reason };
}

function privateReason({ path, oldPath, untracked }: FileChange): string | null {
  if (isSecretFile(path) || (oldPath !== null && isSecretFile(oldPath))) return SECRET_REASON;
  return untracked && !isSourceCode(path) ? "untracked, and not source code" : null;
}

function withoutEdits({ status }: FileChange): string {
  return status === "renamed"
    ? "renamed, with no changed lines"
    : status === "modified"
      ? "no changed lines"
      : "empty file";
}

/** Why no model sees a file, as far as its path alone tells. For files outside the change. */
export function keptByPath(path: string): string | null {
  return isSecretFile(path) ? SECRET_REASON : reasonByName(path);
}

/** Why a file is a tool's or a third party's work (a lock, generated, vendored or minified file), or null. */
export function machineReason(file: FileChange, guarded: boolean): string | null {
  if (file.marked) return `${file.marked} (linguist-${file.marked} in .gitattributes)`;
  const reasonOn = (side: Side): string | null => {
    const path = side === "old" ? (file.oldPath ?? file.path) : file.path;
    return reasonByName(path) ?? reasonByContent(nameOf(path), textOf(file, side));
  };
  if (file.status === "removed") return reasonOn("old");
  const reason = reasonOn("new");
  return reason && guarded && file.status !== "added" && !reasonOn("old") ? null : reason;
}

function reasonByName(path: string): string | null {
  const name = nameOf(path);
  if (LOCK_FILES.has(name) || LOCK_SUFFIX.test(name)) return "lock file";
  const vendor = VENDORED.exec(path)?.[1];
  if (vendor) return `vendored (under ${vendor}/)`;
  if (MINIFIED_NAME.test(name)) return "minified";
  return GENERATED_NAME.test(name) || GENERATED_FOLDER.test(path) ? "generated (by its name)" : null;
}

function reasonByContent(name: string, text: string): string | null {
  if (hasGeneratedHeader(text)) return "generated (its header says so)";
  return MINIFIABLE.test(name) && isMinified(text) ? "minified" : null;
}

/** Only the comments above the first line of code count: further down, a marker is a generator's template. */
function hasGeneratedHeader(text: string): boolean {
  for (const line of text.slice(0, HEADER_LENGTH).split("\n")) {
    if (COMMENT.test(line)) {
      if (GENERATED_MARKERS.some((marker) => marker.test(line))) return true;
    } else if (!/^\s*(?:$|<\?|["']use strict)/.test(line)) return false;
  }
  return false;
}

/** Nearly all of the code is in very long lines, and hardly any in short ones, unlike a source file with a long string. */
function isMinified(text: string): boolean {
  if (text.length < LONG_LINE) return false;
  const lines = text.split("\n");
  const long = lines.filter((line) => line.length >= LONG_LINE);
  if (long.length === 0) return false;
  const short = lines.filter((line) => line.length < LONG_LINE && line.trim() !== "" && !COMMENT.test(line));
  return short.length <= long.length * 2 && short.join("").length * 10 < long.join("").length;
}
