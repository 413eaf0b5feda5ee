import type { Model } from "../../core/question.ts";
import { policyFromText } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { type ExampleResult, failed, testRule } from "../examples.ts";
import type { Bench } from "../trial.ts";
import { problemOf } from "../validation.ts";
import { type Citation, cite, type Part } from "./parts.ts";
import type { Project } from "./project.ts";
import { type Proposal, writtenFrom } from "./proposal.ts";
import { examAccepted, examQuestion } from "./questions.ts";

export interface Workshop {
  readonly model: Pick<Model, "ask" | "contextTokens">;
  /** Has no model: the questions are examined together. */
  readonly bench: Bench;
  /** Null outside a repository. */
  readonly project: Project | null;
  /** Collects the work that was left undone. */
  readonly gaps: Set<string>;
}

/** A proposal that has been tried. It can be kept if it has a rule and no faults. */
export interface Candidate {
  readonly proposal: Proposal;
  readonly source: Citation | null;
  readonly rule: Rule | null;
  readonly faults: readonly string[];
  /** The examples that get past its triggers, to its question. */
  readonly asked: readonly ExampleResult[];
}

async function tryTriggers(proposal: Proposal, part: Part, { bench }: Workshop): Promise<Candidate> {
  const source = cite(part, proposal.quote);
  const faults = source ? [] : ["Its quote is not in the document. Copy the sentence exactly."];
  if (proposal.flagged.length === 0 || proposal.allowed.length === 0) {
    faults.push("It needs a flagged and an allowed example.");
  }
  try {
    const { rules } = await policyFromText(JSON.stringify([await writtenFrom(proposal, source ?? undefined)]));
    const rule = rules[0] as Rule;
    const { examples } = await testRule(rule, bench);
    for (const { kind, number, result, reason } of examples.filter(failed)) {
      faults.push(`Its ${kind} example ${number} is ${result === "noisy" ? "reported" : "missed"}: ${reason}.`);
    }
    return { proposal, source, rule, faults, asked: examples.filter(({ result }) => result === "unanswered") };
  } catch (error) {
    const { message, advice } = problemOf(error);
    const fault = `It is not valid: ${message.replace(/^\S+:\d+: /, "").replace(/\.$/, "")}. ${advice}`;
    return { proposal, source, rule: null, faults: [...faults, fault], asked: [] };
  }
}

/** Tests proposals: their quotes against the document, their triggers and then their questions against their examples. */
export async function vet(proposals: readonly Proposal[], part: Part, workshop: Workshop): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const proposal of proposals) candidates.push(await tryTriggers(proposal, part, workshop));
  const items = candidates
    .filter(({ faults }) => faults.length === 0)
    .flatMap(({ proposal, asked }) => asked.map(({ kind, number }) => ({ proposal, kind, number })));
  if (items.length === 0) return candidates;

  const { question, order } = examQuestion(items);
  const reply = await workshop.model.ask(question);
  const answers = reply.ok ? examAccepted.parse(reply.value).answers : [];
  const said = order.map((_, index) => answers.find(({ number }) => number === index + 1)?.answer.toLowerCase());
  if (said.includes(undefined)) {
    const why = reply.ok ? "The model left some out." : reply.reason;
    workshop.gaps.add(`Questions written from ${part.document.path}:${part.line} on were not all tested. ${why}`);
  }
  return candidates.map((candidate) => {
    const wrong = order.flatMap(({ proposal, kind, number }, index) => {
      const answer = said[index] && (/^(yes|true)/.test(said[index]) ? "yes" : "no");
      return proposal === candidate.proposal && answer === (kind === "flagged" ? "no" : "yes")
        ? [`Its question was answered ${answer} for its ${kind} example ${number}; yes must mean that it is broken.`]
        : [];
    });
    return { ...candidate, faults: [...candidate.faults, ...wrong] };
  });
}
