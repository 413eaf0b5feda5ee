import picocolors from "picocolors";
import type { Review } from "../core/review.ts";
import { counted, countFiles, grouped, omissionsOf } from "./coverage.ts";
import { briefDiagnostic, diagnostic, type Screen } from "./diagnostic.ts";
import { inFull, reportedIn } from "./findings.ts";
import type { RenderOptions } from "./formats.ts";
import { wrapped } from "./terminal.ts";

const PATHS_SHOWN = 3;
const REASONS_SHOWN = 8;

function remark(name: string, text: string, { colours, columns }: Screen): string {
  const lines = wrapped(`${name}: ${text}`, columns - 2).join("\n  ");
  return lines.replace(`${name}:`, colours.bold);
}

function omissions(review: Review, screen: Screen): string[] {
  const groups = omissionsOf(review);
  const lines = groups.slice(0, REASONS_SHOWN).map(({ status, reason, paths }) => {
    const more = paths.length > PATHS_SHOWN ? ` and ${grouped(paths.length - PATHS_SHOWN)} more` : "";
    const text = `${paths.slice(0, PATHS_SHOWN).join(", ")}${more}${reason ? ` (${reason})` : ""}`;
    return remark(status === "skipped" ? "skipped" : "rules only", text, screen);
  });
  const rest = groups.slice(REASONS_SHOWN).reduce((sum, group) => sum + group.paths.length, 0);
  if (rest > 0) lines.push(remark("not reviewed", `${counted(rest, "more file")}; see --format json`, screen));
  return lines;
}

function remarks(review: Review, screen: Screen): string[] {
  const unshown = [
    review.withheld.length > 0 && `${counted(review.withheld.length, "finding")} withheld`,
    review.shadow.length > 0 && `${counted(review.shadow.length, "finding")} of shadow rules`,
  ].filter(Boolean);
  return [
    ...omissions(review, screen),
    ...review.suppressions.map(({ rule, path, line, reason, honoured }) =>
      remark(honoured ? "suppressed" : "suppression refused", `${rule} at ${path}:${line} (${reason})`, screen),
    ),
    ...(unshown.length > 0 ? [remark("not shown", `${unshown.join(", ")}; see --format json`, screen)] : []),
    ...review.notices.map((notice) => remark("notice", notice, screen)),
    ...(review.reason === null ? [] : [remark(review.status, review.reason, screen)]),
  ];
}

function verdict(review: Review, { colours }: Screen): string {
  const { violations, suggestions, status } = review;
  const others = suggestions.length > 0 ? counted(suggestions.length, "suggestion") : null;
  const say = (tint: "red" | "yellow" | "green" | "cyan", word: string, ...counts: (string | null)[]): string =>
    `${colours.bold(colours[tint](`${word}:`))} ${counts.filter(Boolean).join(", ")}`;
  if (violations.length > 0) {
    const word = status === "complete" ? "Needs changes" : "Needs changes, and the review is incomplete";
    return say("red", word, `${grouped(violations.length)} blocking`, others);
  }
  if (status === "skipped") return say("yellow", "Skipped", others ?? "nothing was reviewed");
  if (status !== "complete") return say("yellow", "Inconclusive", "the review is incomplete", others);
  if (review.files.length === 0) return say("green", "Pass", "nothing to review");
  if (countFiles(review, "reviewed") === 0) return say("cyan", "Pass on rules only", others ?? "no findings");
  return say("green", "Pass", others ? `nothing blocks, ${others}` : "no findings");
}

function coverage(review: Review): string | null {
  const [reviewed, rulesOnly, skipped] = (["reviewed", "rules-only", "skipped"] as const).map((status) =>
    countFiles(review, status),
  ) as [number, number, number];
  if (review.files.length === 0) return null;
  const all = counted(review.files.length, "file");
  return [
    review.model === null
      ? `rules ran on ${grouped(reviewed + rulesOnly)} of ${all}`
      : `${reviewed} of ${all} reviewed`,
    review.model !== null && rulesOnly > 0 && `${grouped(rulesOnly)} by rules only`,
    skipped > 0 && `${grouped(skipped)} skipped`,
  ]
    .filter(Boolean)
    .join(", ");
}

function spending({ model, usage }: Review): string {
  if (model === null) return "no model";
  const tokens = counted(usage.promptTokens + usage.replyTokens, "token");
  return usage.cacheHits > 0 ? `${tokens}, ${counted(usage.cacheHits, "cached answer")}` : tokens;
}

function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function renderText(review: Review, { colour = false, elapsedMs, columns }: RenderOptions): string {
  const screen = { colours: picocolors.createColors(colour), columns: Math.max(40, columns || Infinity) };
  const findings = reportedIn(review);
  const facts = [coverage(review), spending(review), elapsedMs === undefined ? null : duration(elapsedMs)];
  const sections = [
    wrapped([review.summary, review.praise].filter(Boolean).join("\n"), screen.columns),
    ...findings.filter(inFull).map((finding) => [diagnostic(finding, screen)]),
    findings.filter((finding) => !inFull(finding)).map((finding) => briefDiagnostic(finding, screen)),
    remarks(review, screen),
    [[verdict(review, screen), ...facts].filter(Boolean).join(screen.colours.dim(" · "))],
  ];
  return `${sections
    .map((lines) => lines.join("\n"))
    .filter(Boolean)
    .join("\n\n")}\n`;
}
