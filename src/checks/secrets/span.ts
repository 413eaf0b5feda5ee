/** Where a secret's value stands in a text. A span never crosses a line. */
export interface Span {
  /** A noun phrase, such as `GitHub token`. */
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  /** Sure enough to block. Any other span is only masked. */
  readonly certain: boolean;
  /** For the lines of one key: where the key begins. */
  readonly opening?: number;
}

/** What a file's path says about the values in it. */
export interface Setting {
  /** Values may stand without quotes. */
  readonly bare: boolean;
  /** Tests, examples, documents and translations, where made-up credentials are the rule. */
  readonly illustrative: boolean;
}

const CONFIG =
  /(?:\.(?:ya?ml|properties|ini|cfg|conf|cnf|env|sh|bash|zsh|bat|cmd|txt|md|mdx|rst|adoc|log|service)|rc)$|(?:^|\/)(?:[^./]+|\.env[^/]*|dockerfile[^/]*)$/i;
const TEST_FOLDER =
  /(?:^|[/_.-])(?:tests?|testing|testsuite|testdata|specs?|e2e|cypress|playwright|fixtures?|mocks?|snapshots|cassettes|stories|seeds?|yarn)[/_.-]/i;
const TEST_CLASS = /(?:Tests?|IT|Spec)\.\w+$|(?:^|\/)conftest\.py$/;
const EXAMPLE =
  /(?:^|[/_.-])(?:examples?|samples?|demos?|quickstarts?)(?:[/_.-]|$)|\.(?:template|tmpl|dist)$|(?:^|\/)(?:docs?|documentation)\/|\.(?:mdx?|rst|adoc)$|openapi|swagger/i;
const TRANSLATION =
  /(?:^|\/)(?:locales?|i18n|l10n|lang|translations?)\/|messages[\w-]{0,10}\.properties$|\.(?:po|arb|xlf|resx)$/i;

/** A null path stands for free text, such as a commit message or a log. */
export function settingOf(path: string | null): Setting {
  if (path === null) return { bare: true, illustrative: false };
  // A Java package such as com/example/ names an organisation, not an example.
  const plain = path.replace(/\/(?:com|org|net)\/example\/(?:demo\/)?/, "/");
  return {
    bare: CONFIG.test(path),
    illustrative: [TEST_FOLDER, TEST_CLASS, EXAMPLE, TRANSLATION].some((pattern) => pattern.test(plain)),
  };
}

/** The span of a value that ends its match, or ends `after` characters before the match does. */
export function spanOf(match: RegExpExecArray, value: string, kind: string, certain: boolean, after = 0): Span {
  const end = match.index + match[0].length - after;
  return { kind, start: end - value.length, end, certain };
}
