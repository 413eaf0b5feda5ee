import { holdsMask } from "../../core/mask.ts";
import type { Question } from "../../core/question.ts";
import type { Rule } from "../../policy/rule.ts";
import { kindOf } from "../catalogue.ts";
import { type Citation, cite, type Guideline, type Part, partsOf, passedOver } from "./parts.ts";
import { existingMatches, layoutOf } from "./project.ts";
import { type Proposals, proposalsAccepted } from "./proposal.ts";
import { draftQuestion, type Feedback, reviseQuestion, type Setting } from "./questions.ts";
import { type Candidate, vet, type Workshop } from "./vetting.ts";

/** A statement that has no rule. */
export interface Omission extends Citation {
  readonly reason: string;
}

export interface Conversion {
  readonly rules: readonly Rule[];
  /** Rules were written for these, and failed their tests twice. */
  readonly dropped: readonly Omission[];
  readonly unexpressed: readonly Omission[];
}

const NO_PROPOSALS: Proposals = { rules: [], skipped: [] };

function isSound({ faults }: Candidate): boolean {
  return faults.length === 0;
}

function quotesIn({ rules, skipped }: Proposals): string[] {
  return [...rules, ...skipped].map(({ quote }) => quote);
}

/** A sound rule goes back to the model too, if the repository casts doubt on it. */
async function feedbackOn(candidate: Candidate, { project, bench }: Workshop): Promise<Feedback> {
  const { proposal, faults, rule } = candidate;
  if (!rule || !project || !isSound(candidate) || rule.triggers.some(({ type }) => type === "path")) {
    return { proposal, faults, existing: [] };
  }
  if (!project.paths.some((path) => rule.covers(path))) {
    const doubt = "Its scope covers no file of the repository. Leave it only if the document means files yet to come.";
    return { proposal, faults: [doubt], existing: [] };
  }
  const matchesCode = kindOf(rule) === "trigger" && rule.triggers.some(({ type }) => type !== "metric");
  return { proposal, faults, existing: matchesCode ? await existingMatches(rule, project, bench) : [] };
}

async function convertPart(part: Part, setting: Setting, workshop: Workshop): Promise<Conversion> {
  const { path } = part.document;
  const propose = async (question: Question, loss: string): Promise<Proposals> => {
    const answer = await workshop.model.ask(question);
    if (answer.ok) return proposalsAccepted.parse(answer.value);
    workshop.gaps.add(`The part that starts at ${path}:${part.line} ${loss}. ${answer.reason}`);
    return NO_PROPOSALS;
  };
  const draft = await propose(draftQuestion(part, setting), "was not imported");
  if (draft === NO_PROPOSALS) return { rules: [], dropped: [], unexpressed: [] };
  const first = await vet(draft.rules, part, workshop);

  const feedback: Feedback[] = [];
  for (const candidate of first) feedback.push(await feedbackOn(candidate, workshop));
  const doubted = feedback.filter(({ faults, existing }) => faults.length + existing.length > 0);
  const missed = passedOver(part, quotesIn(draft));
  const revision =
    doubted.length + missed.length > 0
      ? await propose(reviseQuestion(part, setting, doubted, missed), "had faults that were not repaired")
      : NO_PROPOSALS;
  const second = await vet(revision.rules, part, workshop);

  const latest = first.flatMap((candidate) => {
    const revised = second.find(({ proposal }) => proposal.id === candidate.proposal.id);
    if (revised) return isSound(revised) || !isSound(candidate) ? revised : candidate;
    const withdrawn =
      doubted.some(({ proposal }) => proposal === candidate.proposal) &&
      revision.skipped.some(({ quote }) => quote === candidate.proposal.quote);
    return withdrawn ? [] : candidate;
  });
  const added = second.filter(({ proposal }) => !draft.rules.some(({ id }) => id === proposal.id));
  const all = [...new Set([...latest, ...added])];
  const unverified = { sentence: "(a sentence that is not in the document)", path, line: part.line };
  const skipped = [...draft.skipped, ...revision.skipped].flatMap(({ quote, reason }) => {
    const source = cite(part, quote);
    return source ? [{ ...source, reason }] : [];
  });
  const unread = passedOver(part, [...quotesIn(draft), ...quotesIn(revision)]);
  return {
    rules: all.filter(isSound).flatMap(({ rule }) => rule ?? []),
    dropped: all
      .filter((candidate) => !isSound(candidate))
      .map(({ source, faults }) => ({ ...(source ?? unverified), reason: faults.join(" ") })),
    unexpressed: [...skipped, ...unread.map((source) => ({ ...source, reason: "The model passed over it." }))],
  };
}

/** Turns documents into tested rules. Their ids may still clash with one another. */
export async function convert(documents: readonly Guideline[], workshop: Workshop): Promise<Conversion> {
  const { contextTokens } = workshop.model;
  const setting = { contextTokens, layout: workshop.project ? layoutOf(workshop.project) : "" };
  const parts = documents.flatMap((document) => partsOf(document, contextTokens));
  const results = await Promise.all(parts.map((part) => convertPart(part, setting, workshop)));
  // Two documents often say the same, and a rule that matches or asks the same adds only cost.
  const distinct = new Map<string, Rule>();
  const masked: Omission[] = [];
  for (const rule of results.flatMap(({ rules }) => rules)) {
    const key = JSON.stringify([rule.scope, rule.written.languages, rule.triggers, rule.actions]);
    if (holdsMask(JSON.stringify(rule.triggers))) {
      masked.push({ ...(rule.source as Citation), reason: "Its trigger rests on a secret, which was masked." });
    } else if (!distinct.has(key)) distinct.set(key, rule);
  }
  return {
    rules: [...distinct.values()],
    dropped: [...results.flatMap(({ dropped }) => dropped), ...masked],
    unexpressed: results.flatMap(({ unexpressed }) => unexpressed),
  };
}
