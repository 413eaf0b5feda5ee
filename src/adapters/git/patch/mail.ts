/** One commit of a series, or the whole input if it names no commits. */
export interface Part {
  readonly message: string | null;
  /** For a commit that `git log` printed: its date, which is NaN in a format that cannot be read. */
  readonly loggedAt: number | null;
  /** From the first file's header on. Empty if the part has no diff. */
  readonly diff: string;
  /** The input's lines before `diff`. */
  readonly offset: number;
}

// No line of a hunk can start like these. The `m` flag is avoided because it also breaks lines at U+2028.
const COMMIT_START = /(?<=\n)(?=From [0-9a-f]{40,64} Mon Sep 17 |commit [0-9a-f]{7,64}\b[^\n]*\n(?:Merge|Author):)/;
const DIFF_START = /(?<=^|\n)(?:diff --git |--- [^\n]*\n\+\+\+ |@@ -\d|Only in [^\n]+: |Binary files [^\n]+ differ\n)/;
const LOGGED = /^commit [0-9a-f]{7}/;
const GIT_DIFF_START = /(?<=\n)diff --git /;
/** An editor that trims lines makes this look like one more removed line. */
const SIGNATURE = /\n-- ?\n\d+\.\d[^\n]*\n*$/;

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Splits `git format-patch` or `git log -p` output into commits, and each into its message and its diff. */
export function partsOf(text: string): Part[] {
  let lines = 0;
  return text.split(COMMIT_START).map((part) => {
    // A commit's message may itself quote a plain diff.
    const gitStart = /^(From|commit) [0-9a-f]{7}/.test(part) ? GIT_DIFF_START.exec(part) : null;
    const start = (gitStart ?? DIFF_START.exec(part))?.index ?? part.length;
    const preamble = part.slice(0, start);
    const offset = lines + countLines(preamble);
    lines += countLines(part);
    const loggedAt = LOGGED.test(preamble) ? Date.parse(/\nDate:(.*)/.exec(preamble)?.[1] ?? "") : null;
    return {
      message: messageIn(preamble),
      loggedAt,
      diff: withoutBlankEnd(part.slice(start).replace(SIGNATURE, "\n")),
      offset,
    };
  });
}

/** Cuts at the first line after the last hunk's header that no hunk could hold, unless another file's header follows. */
export function withoutTextBelow(diff: string): string {
  const lastHunk = diff.lastIndexOf("\n@@ -") + 1;
  const end = lastHunk > 0 ? diff.slice(lastHunk).search(/\n[^-+ \\\n@]/) : -1;
  return end < 0 || diff.includes("\n+++ ", lastHunk + end) ? diff : diff.slice(0, lastHunk + end + 1);
}

/** Lines of spaces below the last hunk look like more context, and only its header tells them apart. */
function withoutBlankEnd(diff: string): string {
  if (!diff.endsWith("\n") || !diff.slice(diff.trimEnd().length).includes("\n ")) return diff;
  const lastHunk = diff.lastIndexOf("\n@@ -") + 1;
  const lines = diff.slice(lastHunk).split("\n");
  const [, promised = 1] = /^@@ -\d+(?:,(\d+))?/.exec(lines[0] ?? "") ?? [];
  let extra = lines.slice(1, -1).filter((line) => !/^[+\\]/.test(line)).length - Number(promised);
  for (lines.pop(); extra > 0 && lines.at(-1)?.trim() === ""; extra--) lines.pop();
  return `${diff.slice(0, lastHunk)}${lines.join("\n")}\n`;
}

function messageIn(preamble: string): string | null {
  const gap = `${preamble}\n\n`.indexOf("\n\n");
  const [headers, body] = [preamble.slice(0, gap), preamble.slice(gap + 1)];
  if (LOGGED.test(headers)) return body.replaceAll("\n    ", "\n").trim();
  const subject = /(?:^|\n)Subject: ([^\n]*)/.exec(headers.replace(/\n[ \t]+/g, " "))?.[1];
  if (subject === undefined) return null;
  const title = decodeHeader(subject).replace(/^\[[^\]]*\] */, "");
  return `${title}\n${body.split("\n---\n", 1)[0]}`.trim();
}

/** Git writes a subject that is not ASCII as quoted-printable words (RFC 2047). */
function decodeHeader(header: string): string {
  return header.replace(/=\?utf-8\?q\?([^?]*)\?=(?: (?==\?))?/gi, (_word, encoded: string) => {
    const bytes = encoded
      .replaceAll("_", " ")
      .replace(/=([0-9A-F]{2})/gi, (_pair, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
    return Buffer.from(bytes, "latin1").toString();
  });
}
