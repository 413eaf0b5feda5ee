import * as z from "zod";
import { openModel } from "../../src/app/model.ts";
import { question } from "../../src/core/question.ts";
import { cleanEnv } from "./repository.ts";

export const YES = { why: "It leaks.", verdict: "yes" };
export const KEY = ["test", "key", "0123456789"].join("-");

/** A closed question, which `YES` answers. */
export function closedQuestion(prompt = "Does it leak?", extra = {}) {
  const reply = z.object({ why: z.string(), verdict: z.enum(["yes", "no"]) });
  return question({ purpose: "rule", system: "You judge code.", prompt, ...extra }, reply);
}

/** A model with a home, and so a cache, of its own. */
export function modelWith(options, env = {}, signal = new AbortController().signal) {
  const clean = cleanEnv(env);
  return openModel(options, { cwd: clean.HOME, env: clean, signal, progress() {} });
}

export function askMany(model, count) {
  return Promise.all(Array.from({ length: count }, (_, index) => model.ask(closedQuestion(`Question ${index}`))));
}
