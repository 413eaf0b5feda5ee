import { isDeepStrictEqual } from "node:util";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Archive } from "../../app/learning.ts";
import { loadPolicy } from "../../app/policy.ts";
import type { OpenedPullRequest } from "../../app/pull-request.ts";
import { createMasker } from "../../checks/secrets/masker.ts";
import { PlumblineError } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import { holdsMask } from "../../core/mask.ts";
import { type Policy, policyFromText, RULES_FILE } from "../../policy/policy.ts";
import type { WrittenRule } from "../../policy/rule-schema.ts";
import { listOf } from "../../policy/vocabulary.ts";
import type { RuleEdit } from "./draft.ts";
import { appendInRule, appendRule } from "./yaml-append.ts";

/** A repository's rules, with the files as they are stored. */
export interface Rulebook {
  readonly policy: Policy;
  readonly texts: ReadonlyMap<string, string>;
}

export interface Patched {
  readonly patch: string;
  readonly policy: Policy;
}

function invalid(error: unknown): null {
  if (error instanceof PlumblineError) return null;
  throw error;
}

/** Null when the base's rules are not valid, which the review has said already. */
export async function rulebookOf(
  { subject }: OpenedPullRequest,
  archive: Archive,
  host: Host,
): Promise<Rulebook | null> {
  const policy = await loadPolicy(subject, {}, host).catch(invalid);
  if (!policy) return null;
  const texts = new Map<string, string>();
  for (const path of policy.files) texts.set(path, (await archive.baseFile(path)) ?? "");
  return { policy, texts };
}

function writtenIn({ rules }: Policy): Map<string, WrittenRule> {
  return new Map(rules.map(({ id, written }) => [id, written]));
}

export function isApplied(edit: RuleEdit, policy: Policy): boolean {
  const rule = policy.rules.find(({ id }) => id === edit.rule);
  if (!rule || edit.kind === "new-rule") return rule !== undefined;
  if (edit.kind === "narrower-scope") return rule.scope.includes(`!${edit.glob}`);
  return rule.examples.allowed.some(({ after }) => after === edit.code);
}

/** The rule as it should read afterwards, and how to get that into a file's text. */
function planOf(edit: RuleEdit, was?: WrittenRule): [WrittenRule, (text: string) => string | null] | null {
  if (edit.kind === "new-rule") return [edit.written, (text) => appendRule(text, edit.written)];
  if (!was) return null;
  if (edit.kind === "narrower-scope") {
    const narrowed = { ...was, scope: [...listOf(was.scope), `!${edit.glob}`] };
    return [narrowed, (text) => appendInRule(text, narrowed, ["scope"])];
  }
  const allowed = [...(was.examples?.allowed ?? []), { path: edit.path, code: edit.code }];
  const taught = { ...was, examples: { ...was.examples, allowed } };
  return [taught, (text) => appendInRule(text, taught, ["examples", "allowed"])];
}

function policyOf(texts: ReadonlyMap<string, string>): Promise<Policy | null> {
  const included = new Map([...texts].map(([path, text]) => [path, text.replace(/^\uFEFF/, "")]));
  const [path = "", text = ""] = [...included][0] ?? [];
  return policyFromText(text, { path, included }).catch(invalid);
}

/** Fewer lines of context are used where more would show a secret, such as one in a rule's examples. */
async function diffOf(path: string, before: string | undefined, after: string, host: Host): Promise<string | null> {
  const masker = createMasker(null, host.env);
  const from = before === undefined ? "/dev/null" : `a/${path}`;
  for (const context of [3, 1]) {
    const options = { context, headerOptions: FILE_HEADERS_ONLY };
    const patch = createTwoFilesPatch(from, `b/${path}`, before ?? "", after, undefined, undefined, options);
    if ((await masker.text(patch)) === patch) return patch;
  }
  return null;
}

/** Null unless the patched files are valid and differ by exactly this edit, which a shared YAML anchor can prevent. */
export async function patchFor(edit: RuleEdit, { policy, texts }: Rulebook, host: Host): Promise<Patched | null> {
  const rules = writtenIn(policy);
  const plan = planOf(edit, rules.get(edit.rule));
  if (!plan || isApplied(edit, policy) || holdsMask(JSON.stringify(edit))) return null;
  const [wanted, rewrite] = plan;
  rules.set(edit.rule, wanted);
  const home = policy.rules.find(({ id }) => id === edit.rule)?.place.path;
  for (const path of home ? [home] : texts.size > 0 ? texts.keys() : [RULES_FILE]) {
    const text = rewrite(texts.get(path) ?? "");
    const patched = text === null ? null : await policyOf(new Map(texts).set(path, text));
    if (text === null || !patched || !isDeepStrictEqual(writtenIn(patched), rules)) continue;
    const patch = await diffOf(path, texts.get(path), text, host);
    return patch === null ? null : { patch, policy: patched };
  }
  return null;
}
