import type { FileChange } from "../core/change.ts";
import type { Block } from "./guidelines-passages.ts";

const DEMANDS =
  /\b(?:must|never|always|don['’]?t|do not|shall|should|avoid|prefer\w*|forbid\w*|prohibit\w*|banned|disallow\w*|instead|rather than|only|not allowed|no)\b|❌|必须|必須|禁止|不得|不要|不能|不应|不可|不允许|严禁|应当|应该|避免|务必|优先|统一|一律|强制|请勿|推荐|ないこと|ないで|してはいけ|してはなら|べき|必ず|避け|すること|使わない|しない|推奨|統一/i;
const ADVISES =
  /\b(?:use|keep|ensure|make sure|follow|require[sd]?|needs?|every|all|each|wrap|name[ds]?|return|throw|add|include|put|place|belongs?|lives?|go(?:es)? (?:in|through)|flag)\b|使用|需要|采用|保持|遵循|使う|ください|こと。?$/i;
const RULE_SECTION =
  /style|convention|guideline|rule|standard|practice|review|security|principle|pattern|naming|规范|规约|约定|风格|规则|規約|規則|ルール|方針/i;
const SET_UP_SECTION =
  /\b(?:set ?up|install\w*|commands?|building|running|getting started|quick ?start|prerequisites|tech(?:nology)? stack|table of contents|links|resources)\b|安装|命令|构建|快速开始|技术栈|环境准备|セットアップ|インストール|コマンド|ビルド|環境構築|技術スタック/i;
const TOUR_SECTION =
  /overview|structure|layout|architecture|introduction|components|about|概述|简介|结构|架构|概要|構成|アーキテクチャ/i;
const TOOL =
  "(?:\\./)?(?:npm|npx|pnpm|yarn|bun|pip3?|uvx?|poetry|pytest|tox|mvnw?|gradlew?|make|cmake|cargo|docker|docker-compose|git|gh|brew|cd|bundle|rake|pre-commit|dotnet|go (?:test|build|run|vet|mod|generate))";
const COMMAND = new RegExp(`\`${TOOL}(?: [^\`]*)?\`|^[ \\t$]*${TOOL} .*`, "gm");
const SHELL_BLOCK = /```(?:bash|sh|shell|zsh|console|powershell)\b[\s\S]*?```|```[^`]*[├└][^`]*```/g;
/** A clause that only says to run something. */
const RUNS =
  /\b(?:(?:re-?)?run(?:s|ning)?|execute|install|build|test with|before (?:committing|pushing|submitting))\b|运行|执行|実行/i;

const LANGUAGES: readonly (readonly [name: RegExp, files: RegExp])[] = [
  [/\b(?:typescript|javascript|react|vue|node\.?js)\b/i, /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/],
  [/\bpython\b/i, /\.pyi?$/],
  [/\bGo\b(?![ -](?:to|live|through|back)\b)|\b[Gg]olang\b/, /\.go$/],
  [/\b(?:java|kotlin)\b/i, /\.(?:java|kts?)$/],
  [/\brust\b/i, /\.rs$/],
  [/\b(?:ruby|rails)\b/i, /\.(?:rb|erb|rake)$/],
  [/\bphp\b/i, /\.php$/],
  [/\bswift\b/i, /\.swift$/],
  [/\bC#/, /\.cs$/],
  [/\bC\+\+/, /\.(?:cc?|cpp|cxx|h|hpp)$/],
];

function sentencesIn(text: string): string[] {
  return text.split(/(?<=[.;!?])\s+|(?<=[。；！？])|\n\s*(?:[-*+]|\d+\.) /);
}

/** False for what no diff can break: commands to run, set-up, links and directory listings. In doubt, true. */
export function isCheckable({ text, trail }: Block): boolean {
  const prose = text.replace(SHELL_BLOCK, "`make`");
  const sentences = sentencesIn(prose.replace(COMMAND, "\0"));
  const statements = sentences.filter(
    (sentence) => !sentence.includes("\0") || (DEMANDS.test(sentence) && !RUNS.test(sentence)),
  );
  const rest = statements.join(" ").replace(/\[[^[\]]*\]\([^()]*\)|<?https?:\S+|(?<!\S)@\S+\.md\b/g, "");
  if (!/\p{L}{2}/u.test(rest)) return false;
  if (DEMANDS.test(rest)) return true;
  if (/^#|^\s*\*\*[^*]+\*\*:?$/.test(text) && !text.includes("\n")) return ADVISES.test(rest);
  const section = trail.findLast((heading) => SET_UP_SECTION.test(heading) || RULE_SECTION.test(heading)) ?? "";
  if (RULE_SECTION.test(section) && (trail.length > 1 ? section !== trail[0] : true)) return true;
  const isSetUp = SET_UP_SECTION.test(section) && !/\b(?:add|new|writ|creat)/i.test(section);
  return !(isSetUp || statements.length < sentences.length) || ADVISES.test(rest) || DEMANDS.test(trail.at(-1) ?? "");
}

/** Whether the block's section is plainly about a language that none of the files is in. */
export function isForOtherLanguage({ trail, text }: Block, paths: readonly string[]): boolean {
  // The first heading is usually the title, which may name the project's main language above rules for all.
  const headings = trail
    .slice(1)
    .filter((heading) => heading.length <= 40)
    .join("\n");
  const label = /^[\s*+-]*([\w#+]+)\**[:：]/.exec(text)?.[1] ?? "";
  const named = LANGUAGES.filter(([name]) => name.test(`${headings}\n${label}`));
  const isOther = (path: string): boolean =>
    LANGUAGES.some(([, files]) => files.test(path)) && !named.some(([, files]) => files.test(path));
  return named.length > 0 && paths.every(isOther);
}

function namesIn(text: string): string[] {
  return text.toLowerCase().match(/[a-z_]\w{3,}/g) ?? [];
}

/** Scores blocks by how much they read as a rule, and by the names that they share with the changed lines. */
export function scorer(files: readonly FileChange[]): (block: Block) => number {
  const changed = new Set(
    files.flatMap((file) =>
      [file.path, ...file.edits.flatMap((edit) => [...edit.added, ...edit.removed])].flatMap(namesIn),
    ),
  );
  return ({ text, trail }) => {
    const prose = text.replace(/```[\s\S]*?```/g, "");
    const headings = trail.slice(trail.length > 1 ? 1 : 0).join("\n");
    const shared = new Set(namesIn((prose.match(/`[^`\n]+`/g) ?? []).join(" ")).filter((name) => changed.has(name)));
    return (
      (DEMANDS.test(prose) || DEMANDS.test(trail.at(-1) ?? "") ? 4 : ADVISES.test(prose) ? 2 : 0) +
      (RULE_SECTION.test(headings) ? 3 : TOUR_SECTION.test(headings) || SET_UP_SECTION.test(headings) ? -1 : 0) +
      Math.min(2, shared.size) -
      Math.min(2, text.length / 1000)
    );
  };
}
