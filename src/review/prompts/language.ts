/** The sentence that asks for `fields` in a language given by its tag, such as `zh` or `pt-BR`. */
export function languageLine(language: string, fields: string): string {
  if (language === "en") return `Write ${fields} in English.`;
  return `Write ${fields} in ${new Intl.DisplayNames("en", { type: "language" }).of(language)}.`;
}
