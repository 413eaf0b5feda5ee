import { linesOf } from "../../core/lines.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { type Block, blocksOf } from "../../policy/guidelines-passages.ts";
import { findQuote } from "../../policy/guidelines-quote.ts";

/** A reply holds about 400 tokens for each statement, and a model skims a part that has many more. */
const MOST_STATEMENTS = 16;
const MOST_TOKENS = 1500;
const WINDOW_PER_STATEMENT = 2000;
const BINDING =
  /^\W*(?:use|keep|no|only|put|add|wrap|write|name|return)\b|\b(?:must|never|always|avoid|should|shall|prefer|do not|don['’]t|forbidden|prohibited|instead of)\b|必须|禁止|严禁|不得|不要|不能|不允许|应当|应该|避免|強制|强制|必ず|必須|すること|ないこと|べき|いけない|ならない|避け/i;

export interface Guideline {
  /** From the repository's root, if it is inside. */
  readonly path: string;
  /** Masked. */
  readonly text: string;
}

/** The lines of a document that one request turns into rules. */
export interface Part {
  readonly document: Guideline;
  readonly line: number;
  readonly text: string;
  readonly blocks: readonly Block[];
}

export interface Citation {
  readonly sentence: string;
  readonly path: string;
  readonly line: number;
}

/** Every line of the document is in one part. Parts end at a heading where they can. */
export function partsOf(document: Guideline, contextTokens: number): Part[] {
  const most = Math.min(MOST_STATEMENTS, Math.ceil(contextTokens / WINDOW_PER_STATEMENT));
  const maxTokens = Math.min(MOST_TOKENS, contextTokens / 10);
  const lines = linesOf(document.text);
  const blocks = blocksOf(document.text);
  // A block's part starts at the headings right above it.
  const starts = blocks.map(({ line }, index) => {
    let start = index === 0 ? 1 : line;
    const floor = (blocks[index - 1]?.line ?? 0) + 1;
    while (start > floor && /^(#{1,6} |\s*$)/.test(lines[start - 2] ?? "")) start--;
    return start;
  });
  const groups: { line: number; blocks: Block[]; tokens: number }[] = [];
  for (const [index, block] of blocks.entries()) {
    const line = starts[index] ?? 1;
    const tokens = estimateTokens(lines.slice(line - 1, (starts[index + 1] ?? lines.length + 1) - 1).join("\n"));
    const last = groups.at(-1);
    const fill = last ? Math.max((last.blocks.length + 1) / most, (last.tokens + tokens) / maxTokens) : 0;
    const newSection = String(block.trail) !== String(blocks[index - 1]?.trail);
    if (!last || (fill > (newSection ? 0.75 : 1) && line > last.line)) groups.push({ line, blocks: [block], tokens });
    else {
      last.blocks.push(block);
      last.tokens += tokens;
    }
  }
  return groups.map(({ line, blocks }, index) => {
    const text = lines.slice(line - 1, (groups[index + 1]?.line ?? lines.length + 1) - 1).join("\n");
    return { document, line, text, blocks };
  });
}

/** The document's own sentence for a model's quote, or null if the document does not say that. */
export function cite({ document, line, text }: Part, quote: string): Citation | null {
  const inPart = findQuote(text, quote);
  const found = inPart ? { ...inPart, line: line + inPart.line - 1 } : findQuote(document.text, quote);
  return found && { sentence: found.sentence, path: document.path, line: found.line };
}

/** The statements that are worded as requirements, and that none of the quotes comes from. */
export function passedOver(part: Part, quotes: readonly string[]): Citation[] {
  const cited = quotes.flatMap((quote) => cite(part, quote)?.line ?? []);
  const isCited = ({ line, text }: Block): boolean =>
    cited.some((each) => each >= line && each < line + linesOf(text).length) ||
    quotes.some((quote) => findQuote(text, quote));
  return part.blocks
    .filter((block) => BINDING.test(block.text) && !block.text.trimStart().startsWith("```") && !isCited(block))
    .map(({ line, text }) => {
      const sentence = (text.split("```")[0] ?? "").replace(/^\s*(?:[-*+]|\d+[.)]) /, "").replace(/\s+/g, " ");
      return { sentence: sentence.trim(), path: part.document.path, line };
    });
}
