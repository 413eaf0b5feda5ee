/** What a comment can ask for. */
export const VERBS = ["review", "fix", "explain", "dismiss"] as const;
export type Verb = (typeof VERBS)[number];
