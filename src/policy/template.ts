/** A backslash before the braces keeps them as text. */
const VARIABLE = /(\\?)\{\{\s*\$*(\w+)\s*\}\}/g;
const VARIABLE_OR_CAPTURE = /(\\?)\{\{\s*\$*(\w+)\s*\}\}|\$(?:\$\$)?([A-Z_][A-Z0-9_]*|\d)/g;

export type Variables = ReadonlyMap<string, string>;

export function variablesIn(template: string): string[] {
  return [...template.matchAll(VARIABLE)].flatMap(([, escaped, name]) => (escaped || !name ? [] : [name]));
}

/** Fills in one pass, so a value that looks like a variable stays text. */
export function fill(template: string, variables: Variables, encode: (value: string) => string = String): string {
  return template.replace(VARIABLE, (whole, escaped: string, name: string) =>
    escaped ? whole.slice(1) : encode(variables.get(name) ?? ""),
  );
}

/** Also fills captures written as in a pattern: `$A`, `$$$ARGS` and `$1`. Any other `$WORD` is code. */
export function fillCode(template: string, variables: Variables): string {
  return template.replace(VARIABLE_OR_CAPTURE, (whole, _escaped, _name, capture: string | undefined) =>
    capture ? (variables.get(capture) ?? whole) : fill(whole, variables),
  );
}
