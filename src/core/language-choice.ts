export function inLanguage<Words>(
  language: string,
  { en, zh, ja }: Readonly<Record<"en" | "zh" | "ja", Words>>,
): Words {
  const code = language.toLowerCase().split(/[-_]/)[0];
  return code === "zh" ? zh : code === "ja" ? ja : en;
}
