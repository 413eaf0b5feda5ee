type Row = readonly [english: string, zh: string, ja: string];

/** Why a file was not read. Each is a whole reason, or is followed by particulars in brackets. */
export const FILE_REASONS: readonly Row[] = [
  ["binary file", "二进制文件", "バイナリファイル"],
  ["symbolic link", "符号链接", "シンボリックリンク"],
  ["submodule", "子模块", "サブモジュール"],
  ["too large", "文件过大", "サイズ超過"],
  ["could not be read", "无法读取", "読み取り不可"],
  ["excluded by settings.exclude", "已被 settings.exclude 排除", "settings.exclude により除外"],
  ["may hold secrets", "可能包含机密信息", "機密情報を含む可能性あり"],
  ["renamed, with no changed lines", "仅重命名，内容未变", "名前の変更のみ"],
  ["no changed lines", "内容未变", "変更行なし"],
  ["empty file", "空文件", "空のファイル"],
  ["lock file", "锁文件", "ロックファイル"],
  ["minified", "压缩后的代码", "圧縮済みコード"],
  ["vendored (under {}/)", "第三方代码（位于 $1/）", "サードパーティのコード（$1/ 配下）"],
  ["generated (by its name)", "生成的文件（依据文件名）", "生成ファイル（ファイル名による）"],
  ["generated (its header says so)", "生成的文件（依据文件头）", "生成ファイル（ヘッダーによる）"],
  ["generated", "生成的文件", "生成ファイル"],
  ["vendored", "第三方代码", "サードパーティのコード"],
];

/** The sentences of notices and of the reasons for a partial review. `{}` is a phrase, and `{w}` a word or a number. */
export const SENTENCES: readonly Row[] = [
  ["Nothing to review.", "没有需要评审的内容。", "レビューする内容はありません。"],
  ["The change edits {}. ", "本次变更修改了 $1。", "この変更は $1 を編集しています。"],
  ["This change edits {}. ", "本次变更修改了 $1。", "この変更は $1 を編集しています。"],
  [
    "This review used the base's rules; the edit takes effect once it is merged.",
    "本次评审使用目标分支的规则，修改在合并后生效。",
    "レビューにはベースのルールを使いました。編集はマージ後に有効になります。",
  ],
  [
    "This review used the file given to --rules.",
    "本次评审使用 --rules 指定的文件。",
    "レビューには --rules で指定したファイルを使いました。",
  ],
  ["The review follows the base's version.", "评审以目标分支的版本为准。", "レビューはベースの版に従います。"],
  [
    "{w} was not read. If it holds your rules, rename it to {w}.",
    "未读取 $1。如果它是规则文件，请重命名为 $2。",
    "$1 は読み込まれていません。ルールファイルであれば $2 に名前を変更してください。",
  ],
  [
    "Dry run: {w} of these findings would block.",
    "试运行：其中 $1 个问题会阻塞合并。",
    "ドライラン：このうち $1 件はブロックの対象です。",
  ],
  ["The model did not read {w} {w}. ", "模型未读取 $1 个文件。", "モデルが読んでいないファイルが $1 件あります。"],
  [
    "The limit is {w} files (raise --max-files).",
    "上限为 $1 个文件（可调高 --max-files）。",
    "上限は $1 ファイルです（--max-files で変更できます）。",
  ],
  [
    "The token budget is spent (raise --max-tokens).",
    "token 预算已用完（可调高 --max-tokens）。",
    "トークンの予算を使い切りました（--max-tokens で変更できます）。",
  ],
  [
    "The token budget of {w} has too little left (--max-tokens)",
    "$1 个 token 的预算所剩不足（--max-tokens）",
    "トークンの予算 $1 の残りが足りません（--max-tokens）",
  ],
  [
    "The request budget of {w} is spent (--max-requests)",
    "$1 次请求的预算已用完（--max-requests）",
    "リクエストの予算 $1 回を使い切りました（--max-requests）",
  ],
  [
    "The time budget of {w} is spent (--deadline)",
    "$1 的时间预算已用完（--deadline）",
    "制限時間 $1 を過ぎました（--deadline）",
  ],
  [
    "The model {} was not asked: {w} is not set",
    "未调用模型 $1：没有设置 $2",
    "$2 が未設定のため、モデル $1 は使われていません",
  ],
  [
    " (CI gives no secrets to pull requests from forks)",
    "（CI 不会向来自 fork 的合并请求提供密钥）",
    "（CI はフォークからのプルリクエストにシークレットを渡しません）",
  ],
  ["Some findings were not verified. ", "部分问题未经核实。", "一部の指摘は未検証です。"],
  [
    "{w} of the model's findings were malformed and dropped.",
    "模型给出的 $1 个问题格式有误，已丢弃。",
    "モデルの指摘 $1 件は形式が不正なため破棄しました。",
  ],
  [
    "The guidelines are too long for one request, so only those closest to the changed code were checked.",
    "团队规范过长，只检查了与变更最相关的部分。",
    "ガイドラインが長すぎるため、変更に近い部分だけを確認しました。",
  ],
  [
    "No guideline was read from {}: it is untracked. Add it to git to let the model see it.",
    "未从 $1 读取规范：该文件未被跟踪。将它加入 git 后模型才能读取。",
    "$1 は追跡されていないため、ガイドラインとして読み込んでいません。モデルに渡すには git に追加してください。",
  ],
  [
    "No guideline was read from {}: it has over {w} characters.",
    "未从 $1 读取规范：超过 $2 个字符。",
    "$1 は $2 文字を超えるため、ガイドラインとして読み込んでいません。",
  ],
  [
    "No guideline was read from {}: settings.guidelines names it, but it matches no text document.",
    "未从 $1 读取规范：settings.guidelines 中的这一项没有匹配任何文本文件。",
    "settings.guidelines の $1 に一致するテキスト文書がありません。",
  ],
  [
    "A rule asks for the model {w}, which is not in PLUMBLINE_ALLOWED_MODELS; {} was asked in its place.",
    "规则指定的模型 $1 不在 PLUMBLINE_ALLOWED_MODELS 中，已改用 $2。",
    "ルールが指定するモデル $1 は PLUMBLINE_ALLOWED_MODELS にないため、$2 を使いました。",
  ],
  [
    "{w} is named like source code but is {w}, so nothing checked it. Save it as UTF-8 text, or list it under settings.exclude.",
    "$1 的名称像源代码，但它是二进制文件或过大，因此未被检查。请保存为 UTF-8 文本，或加入 settings.exclude。",
    "$1 はソースコードの名前ですが、バイナリかサイズ超過のため未確認です。UTF-8 のテキストで保存するか、settings.exclude に追加してください。",
  ],
  [
    "Linters did not run ({}): they would run this change's code and configuration. If you trust it, pass --allow-linters.",
    "未运行 linter（$1），因为它们会执行本次变更的代码和配置。如果信任该变更，请加上 --allow-linters。",
    "この変更のコードと設定を実行することになるため、リンター（$1）は実行していません。信頼できる場合は --allow-linters を指定してください。",
  ],
  [
    "Linters ran with this change's own code and configuration, as the operator allows ({}).",
    "经管理员允许，linter（$1）使用本次变更的代码和配置运行。",
    "運用者の許可により、この変更のコードと設定でリンター（$1）を実行しました。",
  ],
  [
    "The findings are in this job only, not on the pull request. ",
    "问题只显示在本任务中，未发布到合并请求。",
    "指摘はこのジョブにのみ表示され、プルリクエストには投稿されていません。",
  ],
];

/** Sentences that are put together from parts, or that go on in a server's or a tool's own words. */
export const COMPOSED: readonly Row[] = [
  ["The model {w} failed: ", "模型 $1 调用失败：", "モデル $1 の呼び出しに失敗しました："],
  ["The model {w} is out of quota: ", "模型 $1 的配额已用完：", "モデル $1 の割り当てを使い切りました："],
  [
    "Blocking rule {w} has no answer to its question for {}: ",
    "阻塞规则 $1 的问题在 $2 上没有得到回答：",
    "ブロックするルール $1 の質問は、$2 について未回答です：",
  ],
  [
    "Rule {w} has no answer to its question for {}: ",
    "规则 $1 的问题在 $2 上没有得到回答：",
    "ルール $1 の質問は、$2 について未回答です：",
  ],
  ["no model is named.", "未指定模型。", "モデルが指定されていません。"],
  [
    'the plumbline-ignore comment does nothing until it gives a reason, as in "{}".',
    "`plumbline-ignore` 注释必须写明理由才会生效，例如“$1”。",
    "`plumbline-ignore` コメントは理由がないと無効です（例：「$1」）。",
  ],
  [
    'the plumbline-ignore comment does nothing, because no rule that is on has the id "{w}".',
    "`plumbline-ignore` 注释无效：没有启用 ID 为“$1”的规则。",
    "ID が「$1」の有効なルールがないため、`plumbline-ignore` コメントは無効です。",
  ],
];
