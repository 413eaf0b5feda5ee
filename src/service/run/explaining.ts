import * as z from "zod";
import { loadPolicy } from "../../app/policy.ts";
import { createMasker } from "../../checks/secrets/masker.ts";
import { question } from "../../core/question.ts";
import type { Review } from "../../core/review.ts";
import { readStandings } from "../../publish/standing.ts";
import { type Reported, reportedIn } from "../../report/findings.ts";
import { printAround } from "../../review/listing.ts";
import { languageLine } from "../../review/prompts/language.ts";
import { latestReview } from "../store/reviews.ts";
import type { Order } from "./commands.ts";
import { EXPLAIN_SYSTEM } from "./explain-prompt.ts";
import { withMeter } from "./metered-model.ts";
import type { Run } from "./run.ts";

const reply = z.object({ explanation: z.string().min(1) });
const LONGEST_QUESTION = 2000;
const MOST_LISTED = 20;

/** By the id in the command, else by the thread that it is in, else the only one. */
async function findingMeant(run: Run, { argument, thread }: Order, review: Review): Promise<Reported | undefined> {
  const findings = reportedIn(review);
  const id = /^`?([0-9a-f]{8,})\b/i.exec(argument)?.[1]?.toLowerCase();
  if (id) return findings.find((finding) => finding.id.startsWith(id));
  if (!thread?.path) return findings.length === 1 ? findings[0] : undefined;
  const here = (await readStandings(run.board)).filter((standing) => standing.thread?.id === thread.id);
  return findings.find((finding) => here.some((standing) => standing.id === finding.id));
}

async function explained(run: Run, finding: Reported, review: Review, asked: string): Promise<string> {
  const { subject } = await run.open();
  const masker = createMasker(subject.change, run.host.env);
  const rule = (await loadPolicy(subject, run.settings.review, run.host)).rules.find(({ id }) => id === finding.rule);
  const { guideline, line, endLine } = finding;
  const known = [
    `**${finding.title}**`,
    finding.detail,
    rule && `The team's rule \`${rule.id}\`: ${rule.description ?? rule.name}`,
    guideline && `\`${guideline.path}\` says: ${guideline.sentence}`,
    finding.source === "model" && "This is the reviewer's own observation, not a team rule.",
  ]
    .filter(Boolean)
    .join("\n\n");
  // Code that the review kept from the model is kept from it here too.
  const wasRead = review.files.some(({ path, status }) => path === finding.path && status === "reviewed");
  const file = subject.change.files.find(({ path }) => path === finding.path);
  if (!file || !wasRead || finding.secret) return known;

  const isCurrent = line !== null && finding.side === "new" && review.change.head === subject.change.head;
  const code = isCurrent
    ? printAround(await masker.file(file), { line, endLine: endLine ?? line })
    : finding.excerpt?.text;
  const parts = [
    `Finding:\n${known}`,
    code && `Code:\n${code}`,
    asked && `Question:\n${asked.slice(0, LONGEST_QUESTION)}`,
  ];
  const prompt = await masker.text(
    [...parts, languageLine(review.language, "the explanation")].filter(Boolean).join("\n\n"),
  );
  const answer = await withMeter(run, async (meter) =>
    (await meter.open())?.ask(question({ purpose: "explain", system: EXPLAIN_SYSTEM, prompt }, reply)),
  );
  if (!answer) return known;
  return answer.ok
    ? reply.parse(answer.value).explanation
    : `${known}\n\nThe model could not add to this. ${answer.reason}`;
}

/** The reply to `explain`. */
export async function explanation(run: Run, order: Order): Promise<string> {
  const review = (await latestReview(run.db, run.pull))?.review;
  if (!review) return "There is no review to explain yet. Comment `@plumbline review` for one.";
  const finding = await findingMeant(run, order, review);
  if (finding) return explained(run, finding, review, order.argument);
  const listed = reportedIn(review).slice(0, MOST_LISTED);
  if (listed.length === 0) return "The latest review has no finding to explain.";
  const lines = listed.map(({ id, title }) => `- \`${id}\` ${title}`);
  return `Which finding? Comment \`@plumbline explain ID\`, or reply in its thread.\n\n${lines.join("\n")}`;
}
