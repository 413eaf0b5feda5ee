import { inLanguage } from "../core/language-choice.ts";
import { counted } from "../report/coverage.ts";
import type { Cause, Verdict } from "./target.ts";

interface FixWording {
  readonly causes: Readonly<Record<Cause, string>>;
  readonly fixedIn: (commit: string) => string;
  readonly disputed: string;
  readonly unchecked: string;
  readonly passed: (commands: string) => string;
  readonly failedBefore: (commands: string) => string;
  readonly subject: (count: number) => string;
  readonly handOver: (rounds: number) => string;
}

const en: FixWording = {
  causes: {
    secret: "A person must deal with this: rotate the credential now, since it stays in the history, then remove it.",
    "private-file": "Left for a person: this file is not shown to a fixer.",
    optional: "Not changed: only P0 and P1 findings are fixed unasked.",
    "no-request": "Not changed: this thread does not ask for a change.",
    unverifiable: "Left for a person: this comes from a report that cannot be run again to prove a fix.",
    "no-fixer": "Left for a person: no fixer is set up.",
    limit: "Left for a person: the limit of fix rounds is reached.",
    "fixer-failed": "Not fixed: the fixer failed.",
    "no-change": "Not fixed: the fixer made no change for it.",
    refused: "Not fixed: the patch was refused.",
    conflict: "Not fixed: another fix changed the same lines.",
    checks: "Not fixed: the patch failed a check, and was dropped.",
    "still-reported": "Not fixed: the review of the patch found the problem still there.",
    regression: "Not fixed: the review of the patch found a new problem in it.",
    unreviewed: "Not fixed: the patch could not be reviewed.",
    undelivered: "Not fixed: the code changed while the fix was being made.",
    unchecked: "Not fixed: a patch was made, but the checks could not bear it out, and unchecked fixes are not pushed.",
  },
  fixedIn: (commit) => `Fixed in ${commit}.`,
  disputed: "Not changed, because the fixer disagrees:",
  unchecked: "The fix is unchecked.",
  passed: (commands) => `Checks passed: ${commands}.`,
  failedBefore: (commands) => `Failing before the fix too: ${commands}.`,
  subject: (count) => `Fix ${counted(count, "review finding")}`,
  handOver: (rounds) =>
    `Automatic fixing has reached its limit of ${counted(rounds, "round")}. What is still open is for a person; a person's push starts the count again.`,
};

const zh: FixWording = {
  causes: {
    secret: "需要人工处理：该凭据会留在历史记录中，请立即轮换，然后从代码中删除。",
    "private-file": "留待人工处理：此文件不会提供给修复工具。",
    optional: "未修改：只有 P0 和 P1 问题会自动修复。",
    "no-request": "未修改：此讨论没有要求修改代码。",
    unverifiable: "留待人工处理：此问题来自无法重新运行的报告，因此无法验证修复。",
    "no-fixer": "留待人工处理：未配置修复工具。",
    limit: "留待人工处理：已达到修复轮数上限。",
    "fixer-failed": "未修复：修复工具运行失败。",
    "no-change": "未修复：修复工具没有为此做出修改。",
    refused: "未修复：补丁被拒绝。",
    conflict: "未修复：另一处修复改动了相同的行。",
    checks: "未修复：补丁未通过检查，已丢弃。",
    "still-reported": "未修复：复审发现问题仍然存在。",
    regression: "未修复：复审在补丁中发现了新问题。",
    unreviewed: "未修复：无法复审补丁。",
    undelivered: "未修复：修复期间代码发生了变化。",
    unchecked: "未修复：已生成补丁，但检查无法验证它，未经检查的修复不会推送。",
  },
  fixedIn: (commit) => `已在 ${commit} 中修复。`,
  disputed: "未修改，修复工具有不同意见：",
  unchecked: "此修复未经检查。",
  passed: (commands) => `已通过的检查：${commands}。`,
  failedBefore: (commands) => `修复前已失败的检查：${commands}。`,
  subject: (count) => `修复 ${count} 个评审问题`,
  handOver: (rounds) => `自动修复已达到 ${rounds} 轮上限。其余问题请人工处理；有人推送后将重新计数。`,
};

const ja: FixWording = {
  causes: {
    secret: "担当者の対応が必要です。認証情報は履歴に残るため、すぐにローテーションしてから削除してください。",
    "private-file": "担当者に委ねます。このファイルは修正ツールに渡されません。",
    optional: "変更していません。自動で修正するのは P0 と P1 の指摘だけです。",
    "no-request": "変更していません。このスレッドは変更を求めていません。",
    unverifiable: "担当者に委ねます。再実行できないレポートの指摘のため、修正を確認できません。",
    "no-fixer": "担当者に委ねます。修正ツールが設定されていません。",
    limit: "担当者に委ねます。修正回数の上限に達しました。",
    "fixer-failed": "未修正です。修正ツールが失敗しました。",
    "no-change": "未修正です。修正ツールは変更を行いませんでした。",
    refused: "未修正です。パッチは拒否されました。",
    conflict: "未修正です。別の修正が同じ行を変更しました。",
    checks: "未修正です。パッチがチェックに失敗したため破棄しました。",
    "still-reported": "未修正です。再レビューで問題が残っていました。",
    regression: "未修正です。再レビューでパッチに新しい問題が見つかりました。",
    unreviewed: "未修正です。パッチを再レビューできませんでした。",
    undelivered: "未修正です。修正中にコードが変更されました。",
    unchecked: "未修正です。パッチは作成しましたが、チェックで確認できないためプッシュしていません。",
  },
  fixedIn: (commit) => `${commit} で修正しました。`,
  disputed: "変更していません。修正ツールの見解：",
  unchecked: "この修正は未チェックです。",
  passed: (commands) => `成功したチェック：${commands}。`,
  failedBefore: (commands) => `修正前から失敗しているチェック：${commands}。`,
  subject: (count) => `レビューの指摘 ${count} 件を修正`,
  handOver: (rounds) =>
    `自動修正は上限の ${rounds} 回に達しました。残りは担当者が対応してください。人がプッシュすると回数はリセットされます。`,
};

/** Any language without wording of its own gets English around the fixer's sentences. */
export function fixWording(language: string): FixWording {
  return inLanguage(language, { en, zh, ja });
}

/** What became of a target that is not fixed. */
export function explanation({ state, cause, note }: Verdict, words: FixWording): string {
  if (cause !== null) return note === "" ? words.causes[cause] : `${words.causes[cause]} (${note})`;
  return state === "disputed" ? `${words.disputed} ${note}` : note;
}

export function checksSentence(checks: readonly { command: string; passed: boolean }[], words: FixWording): string {
  const named = (passed: boolean): string =>
    checks.flatMap((check) => (check.passed === passed ? `\`${check.command}\`` : [])).join(", ");
  const [good, bad] = [named(true), named(false)];
  return [good ? words.passed(good) : words.unchecked, bad && words.failedBefore(bad)].filter(Boolean).join(" ");
}

/** What a commit's message says against its checks: that there were none, or that some were failing. */
export function caveatIn(message: string, words: FixWording): string {
  const [failing = ""] = words.failedBefore("\n").split("\n");
  const line = message.split("\n").findLast((each) => each.includes(words.unchecked) || each.includes(failing)) ?? "";
  return line.slice(Math.max(0, line.indexOf(line.includes(words.unchecked) ? words.unchecked : failing)));
}
