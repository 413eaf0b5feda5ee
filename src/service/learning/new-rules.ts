import { posix } from "node:path";
import { convert } from "../../calibrate/import/conversion.ts";
import { writtenFrom } from "../../calibrate/import/proposal.ts";
import { withFreeIds } from "../../calibrate/import/rules-text.ts";
import type { Workshop } from "../../calibrate/import/vetting.ts";
import type { Bench } from "../../calibrate/trial.ts";
import { explainRule } from "../../checks/matching.ts";
import { policyFromText } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { oneLine } from "../../report/findings.ts";
import { shortened } from "../../report/sanitise.ts";
import type { Draft } from "./draft.ts";
import { missDocument, missQuestion } from "./miss-prompt.ts";
import type { Miss } from "./misses.ts";

export type Drafting = Pick<Workshop, "bench" | "project"> & { readonly model: Workshop["model"] | null };

const BY_MODEL =
  "A model wrote this rule from the comment, and it was tried on its examples and on the code that was commented on. It starts in shadow mode, so it posts nothing.";
const BY_TEMPLATE =
  "No model drafted this, and it is untested: it puts the comment to a model as a question about each change, so it runs only with one. Reword it before you apply it. It starts in shadow mode, so it posts nothing.";

async function plainRule(miss: Miss): Promise<Rule> {
  const { words, path, code, after } = miss;
  const extension = posix.extname(path);
  const proposal = {
    quote: words,
    id: oneLine(words).split(" ").slice(0, 5).join(" "),
    name: shortened(oneLine(words), 80),
    ...{ description: "", priority: "P2", category: "" },
    scope: /^\.\w+$/.test(extension) ? [`*${extension}`] : [],
    question: missQuestion(miss),
    flagged: [{ path, before: "", code }],
    allowed: [{ path, before: "", code: after }],
  };
  const { rules } = await policyFromText(JSON.stringify([await writtenFrom(proposal, undefined)]));
  return rules[0] as Rule;
}

async function wouldCatch(rule: Rule, { path, code }: Miss, { compare }: Bench): Promise<boolean> {
  if (rule.triggers.length === 0) return rule.covers(path, code);
  return (await explainRule(rule, compare(path, null, code))).reason === null;
}

/** Null if the model finds no general rule in the comment, or writes none that works. `taken` have their ids. */
export async function newRuleDraft(miss: Miss, taken: readonly Rule[], drafting: Drafting): Promise<Draft | null> {
  const { model, bench } = drafting;
  const gaps = new Set<string>();
  const document = { path: "review-comment.md", text: missDocument(miss) };
  const catching: Rule[] = [];
  for (const rule of model ? (await convert([document], { ...drafting, model, gaps })).rules : []) {
    if (await wouldCatch(rule, miss, bench)) catching.push(rule);
  }
  // A pull request closes once, so an outage must not lose what it taught.
  const plain = catching.length === 0 && (!model || gaps.size > 0);
  const [rule] = withFreeIds(plain ? [await plainRule(miss)] : catching, taken);
  if (!rule) return null;
  const written = { ...rule.written, source: `${shortened(oneLine(miss.words), 200)} (${miss.url})` };
  return {
    edit: { kind: "new-rule", rule: rule.id, written },
    title: `New rule: ${rule.name}`,
    note: plain ? BY_TEMPLATE : [BY_MODEL, ...gaps].join(" "),
    evidence: [miss],
  };
}
