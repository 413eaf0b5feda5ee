import { match } from "../../checks/match.ts";
import { sideLines } from "../../checks/side-text.ts";
import type { FileChange } from "../../core/change.ts";
import { touches } from "../../core/lines.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { Answer, Steps } from "../../core/question.ts";
import { flaggedBy } from "../../policy/action-schema.ts";
import { canBlock, type Rule } from "../../policy/rule.ts";
import { locate } from "../grounding.ts";
import { type Layout, layoutOf, type Piece, piecesOf, shiftLine } from "../listing.ts";
import { pack } from "../packing.ts";
import { type Case, consult, draftOf, UNASKED } from "./actions.ts";
import { checklistQuestion, type Item, itemNamed, occurrencesIn } from "./checklist-question.ts";
import type { Reference } from "./references.ts";
import type { RuleRun } from "./run.ts";
import { choiceIn, fieldsOf } from "./wording.ts";

/** With more rules or more code in a request, a model starts to pass over occurrences. */
const RULES_IN_REQUEST = 10;
const MAX_CODE_TOKENS = 8000;

interface Request {
  readonly items: readonly Item[];
  readonly pieces: readonly Piece[];
}

interface Checked {
  readonly cases: Case[];
  readonly withheld: Outcome["withheld"][number][];
}

async function itemOf(rule: Rule, scoped: readonly FileChange[], run: RuleRun): Promise<Item | null> {
  const files = new Map<string, FileChange>();
  for (const file of scoped) {
    const obstacle = run.cannotAsk(file);
    if (obstacle) run.shortfalls.add(rule, UNASKED, obstacle, file.path);
    else files.set(file.path, file);
  }
  const references: Reference[] = [];
  const variables = new Map([["rule", rule.id]]);
  for (const action of files.size > 0 ? rule.actions : []) {
    if (action.type === "llm-query") return { rule, query: action, files, references, variables };
    if (action.type === "http-context") references.push(await consult(rule, action, variables, null, run));
  }
  return null;
}

/** Rules that name one model share requests, and those with one scope stay together. */
function batchesOf(items: readonly Item[], size: number): Item[][] {
  const keyOf = ({ query, rule }: Item): string => `${query.model ?? ""}\n${rule.scope}`;
  const batches: Item[][] = [];
  for (const item of items.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)))) {
    const last = batches.at(-1);
    if (last && last.length < size && last[0]?.query.model === item.query.model) last.push(item);
    else batches.push([item]);
  }
  return batches;
}

async function requestsFor(items: readonly Item[], run: RuleRun): Promise<Request[]> {
  const contextTokens = run.contextTokens ?? 0;
  const maxTokens = Math.min(MAX_CODE_TOKENS, contextTokens / 3);
  const pieces: Piece[] = [];
  for (const file of run.modelFiles.filter(({ path }) => items.some(({ files }) => files.has(path)))) {
    pieces.push(...(await piecesOf(await run.masker.file(file), maxTokens)));
  }
  const covers = (item: Item, piece: Piece): boolean => item.files.has(piece.file.path);
  return batchesOf(items, Math.min(RULES_IN_REQUEST, Math.ceil(contextTokens / 1000))).flatMap((batch) =>
    pack(
      pieces.filter((piece) => batch.some((item) => covers(item, piece))),
      maxTokens,
    ).map((some) => ({
      pieces: some,
      items: batch.filter((item) => some.some((piece) => covers(item, piece))),
    })),
  );
}

async function collect(
  { items, pieces }: Request,
  answer: Extract<Answer, { ok: true }>,
  { cases, withheld }: Checked,
  run: RuleRun,
): Promise<void> {
  const [shown, layout] = [[...new Set(pieces.map(({ file }) => file))], layoutOf(pieces)];
  for (const said of occurrencesIn(answer.value)) {
    const item = itemNamed(items, said.rule) as Item;
    const { rule, query } = item;
    const choice = choiceIn(query, said.answer) ?? (flaggedBy(query)[0] as string);
    if (!flaggedBy(query).includes(choice)) continue;
    const { file: masked, anchor } = locate(shown, said, ({ path }) =>
      shiftLine(path, said.line, answer.memo as Layout, layout),
    );
    const file = (masked && item.files.get(masked.path)) ?? null;
    if (!file || !anchor || !touches(file, anchor.side, anchor)) {
      const reason = !file
        ? "The rule does not cover this file"
        : anchor
          ? "The change does not touch this code"
          : "Its quote is not in the file";
      const [path, detail] = [masked?.path ?? (await run.masker.text(said.path)), await run.masker.text(said.reason)];
      withheld.push({ ...draftOf({ rule, match: match({ file, range: null }) }, { path, detail }), reason });
      if (!anchor && (file || !masked) && canBlock(rule, run.failOn)) {
        run.shortfalls.add(
          rule,
          "has an answer that cannot be placed",
          "the model says that it is broken, and misquotes the code",
          path,
        );
      }
      continue;
    }
    const { side, line, endLine, sure } = anchor;
    const whole = sideLines(file, side)
      .slice(line - 1, endLine)
      .join("\n");
    const text = whole.trimStart();
    const written = (name: string): string => said.fields.find((field) => field.name === name)?.value.trim() ?? "";
    const fields = Object.fromEntries(Object.keys(fieldsOf(rule, query)).map((name) => [name, written(name)]));
    cases.push({
      rule,
      match: match({ file, side, range: { line, endLine }, text, column: whole.length - text.length }),
      verdict: { answer: choice, confidence: said.confidence, measured: false, reason: said.reason, fields },
      placed: sure,
    });
  }
}

/** Asks each checklist rule's first question of the files given for it. Each grounded occurrence becomes a case. */
export async function* checklistSteps(scoped: ReadonlyMap<Rule, readonly FileChange[]>, run: RuleRun): Steps<Checked> {
  const checked: Checked = { cases: [], withheld: [] };
  const items = (await Promise.all([...scoped].map(([rule, files]) => itemOf(rule, files, run)))).filter(
    (item) => item !== null,
  );
  const requests = await requestsFor(items, run);
  if (requests.length === 0) return checked;
  const answers = yield await Promise.all(
    requests.map((request) => checklistQuestion(request.items, request.pieces, run)),
  );
  for (const [index, request] of requests.entries()) {
    const answer = answers[index];
    if (answer?.ok) await collect(request, answer, checked, run);
    for (const { rule, files } of answer?.ok ? [] : request.items) {
      const paths = request.pieces.map(({ file }) => file.path).filter((path) => files.has(path));
      for (const path of paths)
        run.shortfalls.add(rule, UNASKED, answer?.ok === false ? answer.reason : "none was given", path, true);
    }
  }
  return checked;
}
