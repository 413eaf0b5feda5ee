import type { Intent } from "../core/change.ts";
import { type Forge, fallback, type PullRequest } from "../core/forge.ts";

/** An unclosed comment hides the rest of the page. So does a link definition, the other way to write a comment. */
const HIDDEN = /<!--[\s\S]*?(?:-->|$)/g;
const COMMENT_LINK = /^ {0,3}\[[^\]\n]{1,999}\]: ?(?:#|<>) ["'(].*/gm;
/** Zero-width, direction and tag characters. The joiners stay, because Persian and emoji are written with them. */
const INVISIBLE = /[^\P{Cf}\u200c\u200d]/gu;
const CLOSES =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? {1,9}(\S{0,300}?)(?:#|(?:\/-)?\/issues\/)(\d{1,9})\b/gi;

/** What a person reading the page sees. The rest is a template's leftovers, or meant for the model alone. */
export function visibleText(markdown: string): string {
  return markdown.replace(/\r\n?/g, "\n").replace(HIDDEN, "").replace(COMMENT_LINK, "").replace(INVISIBLE, "").trim();
}

/** Only an issue of the same repository is read: the token may see others that this one's readers may not. */
async function linkedIssue(forge: Forge, { ref }: PullRequest, text: string): Promise<string | null> {
  const here = ["", ref.repository, `${forge.url}/${ref.repository}`].map((name) => name.toLowerCase());
  const [, , number] = [...text.matchAll(CLOSES)].find(([, place = ""]) => here.includes(place.toLowerCase())) ?? [];
  if (!number) return null;
  const issue = await forge
    .issue(ref.repository, Number(number))
    .catch(fallback(null, "not-found", "refused", "rejected"));
  return issue?.title ? visibleText(`#${number}: ${issue.title}\n\n${issue.body}`) : null;
}

export async function intentOf(forge: Forge, pull: PullRequest): Promise<Intent> {
  const [title, description] = [visibleText(pull.title), visibleText(pull.description)];
  return { title, description, linkedIssue: await linkedIssue(forge, pull, `${description}\n${title}`) };
}
