import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { pathBelow } from "../adapters/git/paths.ts";
import { adviceOnRule, catalogueOf, type RuleSummary, rulesNamed, summaryOf } from "../calibrate/catalogue.ts";
import { type Explanation, explain } from "../calibrate/explanation.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { openModel } from "./model.ts";
import { openCase } from "./review.ts";
import type { ReviewOptions, Target } from "./review-options.ts";
import { benchOf } from "./rules-bench.ts";

export interface Account {
  /** The file or folder that was asked about. Null when it was a rule. */
  readonly path: string | null;
  /** The rules that were asked about, or those that cover the path. */
  readonly rules: readonly RuleSummary[];
  readonly explanations: readonly Explanation[];
  readonly notices: readonly string[];
}

/** Why a rule, or the rules for a path, did or did not fire on a change, under the policy that its review would use. */
export async function explainTarget(
  name: string,
  target: Target,
  options: ReviewOptions,
  host: Host,
): Promise<Account> {
  const model = await openModel(options, host);
  const { subject, policy } = await openCase(target, options, host);
  const { change, root } = subject;
  const bench = benchOf(policy, model, host);
  const fromBase = subject.guarded && policy.fromRepository;
  const baseNote = "A review of commits reads the base's rules. To try the working tree's, add --rules FILE.";
  const notices = [...policy.notices, ...(fromBase ? [baseNote] : [])];
  const all = await catalogueOf(policy);

  const named = rulesNamed(name, all);
  if (named.length > 0) {
    const rules = named.map((rule) => summaryOf(rule, policy));
    for (const { id } of rules.filter(({ mode }) => mode === "off")) {
      notices.push(`${id} is off, so a review does not run it. This is what it would do.`);
    }
    if (change.files.length === 0) notices.push("The change has no files, so no rule can fire.");
    return { path: null, rules, explanations: await explain(named, change.files, subject, bench), notices };
  }

  const here = await realpath(host.cwd);
  const spellings = [pathBelow(root ?? here, resolve(here, name)), name].filter((path) => path !== null);
  const isAt = (path: string, other: string | null): boolean => path === "" || `${other}/`.startsWith(`${path}/`);
  const known = [
    ...change.files.flatMap(({ path, oldPath }) => [path, oldPath]),
    ...((await subject.after?.list()) ?? []),
  ];
  const path = spellings.find((each) => known.some((other) => isAt(each, other)));
  if (path === undefined) {
    const advice = [adviceOnRule(name, all), ...notices].join(" ");
    throw new PlumblineError(`"${name}" is neither a rule's id nor a file that a review can see`, advice);
  }
  const files = change.files.filter((file) => isAt(path, file.path) || isAt(path, file.oldPath));
  if (files.length === 0) notices.push(`The change does not touch ${name}, so no rule fires there.`);
  const inside = known.filter((other) => other !== null && isAt(path, other)) as string[];
  const covering = policy.rules.filter((rule) => inside.some((each) => rule.covers(each)));
  const explanations = await explain(policy.rules, files, subject, bench);
  return { path, rules: covering.map((rule) => summaryOf(rule, policy)), explanations, notices };
}
