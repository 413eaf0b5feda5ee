import type { WrittenRule } from "../../policy/rule-schema.ts";

export type RuleEdit =
  | { readonly kind: "allowed-example"; readonly rule: string; readonly path: string; readonly code: string }
  | { readonly kind: "narrower-scope"; readonly rule: string; readonly glob: string }
  | { readonly kind: "new-rule"; readonly rule: string; readonly written: WrittenRule };

/** Something that a person did on a pull request. Its texts are masked. */
export interface Evidence {
  readonly number: number;
  readonly url: string;
  readonly path: string;
  readonly line: number | null;
  /** What happened, such as "Dismissed by ann". */
  readonly event: string;
  readonly words: string | null;
  readonly code: string | null;
  /** What the code was changed to. */
  readonly after?: string;
}

/** A proposal apart from its patch, which is made again whenever the rule files change. A stored format. */
export interface Draft {
  readonly edit: RuleEdit;
  readonly title: string;
  /** What applying it would do, and how far it was tested. */
  readonly note: string;
  readonly evidence: readonly Evidence[];
}
