import picomatch from "picomatch";

export type Scope = (path: string) => boolean;

/** As in .gitignore: a name with no slash matches at any depth, and a folder stands for all that it holds. */
function matcherOf(glob: string): Scope {
  const anchored = glob.replace(/\/+$/, "").includes("/");
  // Folders such as `(shop)` are common, and groups are not.
  const body = glob.replace(/^\.?\/+|\/+$/g, "").replace(/(?<![\\@?!+*])\(([^()|]*)\)/g, "\\($1\\)");
  if (body === "" || body === ".") return () => true;
  // The commonest glob needs no compiling.
  const extension = /^(?:\*\*\/)?\*(\.\w+)$/.exec(glob)?.[1];
  if (extension) return (path) => path.endsWith(extension) || (!anchored && path.includes(`${extension}/`));
  const pattern = anchored ? body : `**/${body}`;
  // `src/*` means the files right in src, so only a last part that can name a folder reaches below itself.
  const patterns = anchored && /\*[^/]*$/.test(body) ? [pattern] : [pattern, `${pattern}/**`];
  const literal = body.split(/[*?[{(\\+@!|]/, 1)[0]?.replace(/\/$/, "") ?? "";
  let matches: Scope | undefined;
  return (path) => {
    if (!path.includes(literal)) return false;
    matches ??= picomatch(patterns, { dot: true, nonegate: true, windows: false });
    return matches(path);
  };
}

/**
 * Whether globs cover a path. The last glob that matches decides, and `!` takes files out; a `!` glob before every
 * plain one applies to them all. With no plain glob, every other file is covered.
 */
export function scopeOf(globs: readonly string[]): Scope {
  const all = globs.map((written) => {
    const glob = written.trim();
    const negated = glob.startsWith("!");
    return { negated, matches: matcherOf(negated ? glob.slice(1) : glob) };
  });
  const firstPlain = all.findIndex(({ negated }) => !negated);
  const ordered = firstPlain > 0 ? [...all.slice(firstPlain), ...all.slice(0, firstPlain)] : all;
  return (path) => {
    const decisive = ordered.findLast(({ matches }) => matches(path));
    return decisive ? !decisive.negated : firstPlain < 0;
  };
}

/** A `scopeOf` that compiles each list once, since most of a team's rules share a few scopes. */
export function sharedScopes(): typeof scopeOf {
  const scopes = new Map<string, Scope>();
  return (globs) => scopes.getOrInsertComputed(globs.join("\n"), () => scopeOf(globs));
}
