import type * as z from "zod";
import type { Fault } from "./fault.ts";
import { didYouMean } from "./spelling.ts";
import { Include, type Keys } from "./yaml-document.ts";

type Issue = z.core.$ZodIssue;

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  array: "a list",
  object: "a map of keys",
  record: "a map of keys",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
};
const REFERENCE = "docs/rules.md and docs/settings.md describe every key.";

/** Names the known keys in the issue, which by itself has only the unknown ones. */
const withKnownKeys: z.core.$ZodErrorMap = (issue) =>
  issue.code === "unrecognized_keys" ? Object.keys((issue.inst as z.ZodObject).shape).join(" ") : undefined;

/** A misspelt key also makes the right one missing, and the misspelling is the cause. */
function likeliest(issues: readonly Issue[]): Issue {
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return issue;
  const branches = issue.errors.map(likeliest);
  const fits = ({ code, path }: Issue): boolean => path.length > 0 || code !== "invalid_type";
  const branch = branches.findLast(fits) ?? (branches[0] as Issue);
  return { ...branch, path: [...issue.path, ...branch.path] };
}

function explain(issue: Issue, value: unknown, keys: Keys): Fault {
  const name = `"${keys.findLast((key) => typeof key === "string") ?? "rules"}"`;
  const subject = typeof keys.at(-1) === "number" ? `an item of ${name}` : name;
  const fault = (cause: string, advice: string = REFERENCE): Fault => ({ keys, cause, advice });
  const options =
    issue.code === "invalid_value" ? issue.values : "options" in issue ? (issue.options as unknown[]) : null;
  if (value instanceof Include) return fault("!include cannot stand here", "Make it an item of `rules`.");
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0] as string;
    return { keys: [...keys, key], cause: `unknown key "${key}"`, advice: didYouMean(key, issue.message.split(" ")) };
  }
  if (value === undefined)
    return fault(`${subject} is missing`, options ? didYouMean("", options.map(String)) : REFERENCE);
  if (value === null) return fault(`${subject} has no value`, "Give it one, in quotes if it starts with # or !.");
  if (options)
    return fault(`${subject} cannot be ${JSON.stringify(value)}`, didYouMean(`${value}`, options.map(String)));
  if (issue.code === "invalid_type") {
    const advice = { string: "Put it in quotes.", array: 'Start each item with "- ".' }[issue.expected as string];
    return fault(`${subject} must be ${KINDS[issue.expected] ?? issue.expected}`, advice);
  }
  return fault(issue.code === "invalid_format" ? `${subject} ${issue.message}` : `${subject}: ${issue.message}`);
}

/** What is wrong with a value that the schema refuses. `keys` lead to the value. */
export function schemaFault(schema: z.ZodType, value: unknown, keys: Keys): Fault {
  const issue = likeliest(schema.safeParse(value, { error: withKnownKeys }).error?.issues ?? []);
  const culprit = issue.path.reduce((node, key) => (node as Record<PropertyKey, unknown> | null)?.[key], value);
  return explain(issue, culprit, [...keys, ...issue.path]);
}
