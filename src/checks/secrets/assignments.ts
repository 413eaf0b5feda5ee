import { type Setting, type Span, spanOf } from "./span.ts";
import { isDummy, isDummyToken, isReference, looksLikePassword, looksRandom } from "./values.ts";

const KEYWORD =
  "pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|_auth|(?:api|access|private|secret|signing|encryption|master|license|auth|app|client|jwt|hmac|aes)[_.-]?key|密码|パスワード";
const SUFFIX = "(?:[_.-]?(?:base|value|prod|production|live|\\d{1,2}))?";
const SPACE = "[ \\t]{0,40}";
/** TypeScript's, Python's and Rust's `: str`, Go's ` string`, and C's `[]`. */
const TYPE = `(?::${SPACE}&?(?:'static )?(?:str|string)| string|\\[\\d{0,4}\\])?`;
const OPERATORS = [
  `: [|>]-?\\n${SPACE}`,
  `\\\\?["'\`]?\\]?${TYPE}${SPACE}(?::=|=>|={1,3}|!==?|:|：)${SPACE}(?:\\n${SPACE}(?=["']))?`,
  // A setter, a lookup's default, and a name that is paired with its value as in Kubernetes or XML.
  `\\((?=["'])|["']${SPACE},${SPACE}(?=["'])|["'\\])]{0,2} (?:\\|\\||\\?\\?|or) (?=["'])`,
  `["']?,?\\s{1,60}"?value"?${SPACE}[:=]${SPACE}|>| (?=["'])`,
];
const QUOTED = `(?:[bru@]|\\[\\]byte\\()?(?<quote>["'\`])(?<quoted>(?:(?!\\k<quote>)[^\\\\\\n]|\\\\.){4,2048})\\k<quote>`;
const BARE = `(?:\\\\")?(?<bare>[^\\s"'\`,;&<>(){}[\\]\\\\]{1,2048})`;
const ASSIGNMENT = new RegExp(
  `(?<keyword>${KEYWORD})${SUFFIX}(?<operator>${OPERATORS.join("|")})(?:${QUOTED}|${BARE})`,
  "gi",
);
const PASSWORD = /^(?:pass|pwd|密码|パスワード)/i;
/** Names whose values are published on purpose, are made up, or are no credential. */
const HARMLESS_NAME =
  /public|publishable|site|anon|example|sample|dummy|fake|mock|test|hash|csrf|page_?token|next_?token|sync_?token|(?:render|sub|first|second|low|high|multi)[_-]?pass$/i;
/** Words that merely end like a keyword. */
const OTHER_WORD = /(?:by|com|mini|sur|over|under|tres|pg)pass$|webtoken$/;
const PUBLIC_VALUE = /^(?:pk_(?:live|test)_|phc_|pub[\da-f]{32}|0x[\da-f]{40}$|eyJ[\w-]+\.)/i;

interface Assignment {
  readonly name: string;
  readonly value: string;
  readonly password: boolean;
}

function isWorthMasking({ value, password }: Assignment, quoted: boolean): boolean {
  // Escaped text is a translation.
  if (value.length < 4 || isReference(value) || /\\u[\da-f]{4}/i.test(value)) return false;
  if (looksRandom(value) || (looksLikePassword(value) && (password || /\d/.test(value)))) return true;
  if (!password) return false;
  if (/pass|pwd|secret|^(?:true|false|null|none|string|required|optional|undefined)$/i.test(value)) return false;
  return /^[!-~]+$/.test(value) ? !/^[./#*&!|]/.test(value) : quoted && /^[a-z]+(?: [a-z]+){3,}$/.test(value);
}

function isCertain({ name, value, password }: Assignment, setting: Setting): boolean {
  if (setting.illustrative || HARMLESS_NAME.test(name) || PUBLIC_VALUE.test(value)) return false;
  if (isDummy(value) || isDummyToken(value, setting) || !looksLikePassword(value)) return false;
  // A constant that holds the name of a field, such as `smtp2-password`, is words that repeat its own name.
  return (
    looksRandom(value) ||
    (password && !(/^[\w.:-]+$/.test(value) && /[_.:-]/.test(value) && /pass|secret|pwd|key/i.test(value)))
  );
}

/** In code, a value without quotes is an expression, unless it stands in a connection string, a URL or a comment. */
function standsInText(before: string, operator: string): boolean {
  if (operator === ">") return /<[\w.-]*$/.test(before);
  if (operator.includes("\\")) return true;
  return (
    (operator === "=" && /(?:[;?&"']|--)[\w.-]*$/.test(before)) || /(?:^|\n)[ \t]*(?:\/\/|#) ?[\w. -]*$/.test(before)
  );
}

/** A setting on a line of its own runs to the next space, whatever signs its value holds. */
function restOfValue(text: string, match: RegExpExecArray, before: string): string {
  if (!/(?:^|\n)[ \t-]*(?:export |ENV )?[\w.-]*$/.test(before)) return "";
  const end = match.index + match[0].length;
  return /^[^\s"'`\\]*[^\s"'`\\,;]/.exec(text.slice(end, end + 256))?.[0] ?? "";
}

function spanIn(text: string, match: RegExpExecArray, setting: Setting): Span | null {
  const { keyword = "", operator = "", quoted, bare = "" } = match.groups ?? {};
  const before = text.slice(Math.max(0, match.index - 60), match.index);
  const after = text.slice(match.index + match[0].length).slice(0, 2);
  const name = (/(?<![\w.-])[\w.-]*$/.exec(before)?.[0] ?? "") + keyword;
  // Neither a test's log line nor a choice such as `hidden ? "password" : "text"` sets anything.
  if (OTHER_WORD.test(name) || /--- $|\? ?["'][\w.-]*$/.test(before)) return null;
  if (quoted === undefined) {
    const isValue = (setting.bare && operator !== ">") || standsInText(before, operator);
    const isExpression =
      (/^[({[]/.test(after) && /^[\w.$]*$|\$$/.test(bare)) || (operator === ":" && bare.startsWith("?"));
    if (!isValue || isExpression) return null;
  } else if (/^[+,.)].*[+,.(]$/.test(quoted) && !looksRandom(quoted.slice(1, -1))) {
    // In `"password="+pw1+"&"`, what stands between the quotes is code.
    return null;
  }
  // These forms also fit lists of names, lookups and sentences, so a plain word after them means nothing.
  const loose =
    !/[:=：>]/.test(operator) ||
    /==|!=/.test(operator) ||
    /^pass$/i.test(name) ||
    (bare !== "" && /: *$/.test(operator) && /^ \w/.test(after));
  const rest = bare && setting.bare ? restOfValue(text, match, before) : "";
  const assignment = {
    name,
    value: quoted ?? bare + rest,
    password: PASSWORD.test(keyword) || /secret$/i.test(keyword),
  };
  if (!isWorthMasking(loose ? { ...assignment, password: false } : assignment, quoted !== undefined)) return null;
  // In a list of names, the next name follows a comma just as a default value would.
  if (operator.includes(",") && /^\w*(?:token|password|secret|key)$/i.test(assignment.value)) return null;
  const kind = PASSWORD.test(keyword) ? "password" : "secret value";
  return spanOf(match, assignment.value, kind, isCertain(assignment, setting), quoted === undefined ? -rest.length : 1);
}

/** Values given to a name that says they are secret, in code, configuration, connection strings and prose. */
export function assignmentSpans(text: string, setting: Setting): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const span = spanIn(text, match, setting);
    if (span) spans.push(span);
    // What was no value may end in the next name, as in `secret = env.SECRET || "…"`.
    else ASSIGNMENT.lastIndex = Math.max(match.index + 1, ASSIGNMENT.lastIndex - 24);
  }
  return spans;
}
