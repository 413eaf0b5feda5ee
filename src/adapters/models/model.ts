import { digest } from "../../core/digest.ts";
import { messageOf } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import type { Answer, Model, Question } from "../../core/question.ts";
import type { AnswerCache } from "./answer-cache.ts";
import { createBudget, duration, type Limits, MAX_TIMER_MS } from "./budget.ts";
import { openClient } from "./client.ts";
import type { Endpoint } from "./transport.ts";

interface ModelSetUp {
  readonly main: Endpoint;
  /** By the name that a rule may use. */
  readonly allowed: ReadonlyMap<string, Endpoint>;
  readonly cache: AnswerCache | null;
  readonly limits: Limits;
  readonly host: Host;
}

export function createModel({ main, allowed, cache, limits, host }: ModelSetUp): Model {
  const budget = createBudget(limits);
  const deadlineAt = Date.now() + limits.deadlineMs;
  const deadline = AbortSignal.timeout(Math.min(limits.deadlineMs, MAX_TIMER_MS));
  const fault = new AbortController();
  const run = { host, limits, budget, deadlineAt, signal: AbortSignal.any([host.signal, fault.signal, deadline]) };
  const late = {
    ok: false,
    reason: `The time budget of ${duration(limits.deadlineMs)} is spent (--deadline).`,
  } as const;
  const clients = new Map<Endpoint, ReturnType<typeof openClient>>();
  const inFlight = new Map<string, Promise<Answer>>();
  const notices = new Map<string, string>();
  let cacheHits = 0;

  function endpointFor(name: string | undefined): Endpoint {
    const endpoint = name === undefined ? main : allowed.get(name);
    if (endpoint) return endpoint;
    const notice = `A rule asks for the model ${name}, which is not in PLUMBLINE_ALLOWED_MODELS; ${main.label} was asked in its place.`;
    notices.set(notice, notice);
    return main;
  }

  async function askModel(endpoint: Endpoint, question: Question): Promise<Answer> {
    if (Date.now() >= deadlineAt) return late;
    const client = clients.getOrInsertComputed(endpoint, () => openClient(endpoint, run));
    try {
      const answer = await client(question);
      // A reason may end in a server's words, with or without a full stop.
      return answer.ok ? answer : { ok: false, reason: answer.reason.replace(/\.?$/, ".") };
    } catch (error) {
      host.signal.throwIfAborted();
      if (deadline.aborted && !fault.signal.aborted) return late;
      // The first error ends every other request, and is the one that they all report.
      fault.abort(error);
      throw fault.signal.reason;
    }
  }

  function remember(key: string, answer: Answer): Answer {
    try {
      if (answer.ok) cache?.write(key, { value: answer.value, probability: answer.probability, memo: answer.memo });
    } catch (error) {
      notices.set("cache", `Answers could not be cached (${messageOf(error)}). Name another folder with --cache-dir.`);
    }
    return answer;
  }

  async function ask(question: Question): Promise<Answer> {
    host.signal.throwIfAborted();
    fault.signal.throwIfAborted();
    const endpoint = endpointFor(question.model);
    const key = digest([endpoint.provider, endpoint.url.split("?")[0], endpoint.model, question.id]);
    const twin = inFlight.get(key);
    if (twin) {
      const answer = await twin;
      return answer.ok && question.check(answer.value) !== null ? ask(question) : answer;
    }
    const entry = cache?.read(key);
    if (entry && question.check(entry.value) === null) {
      cacheHits++;
      return { ok: true, ...entry };
    }
    const asked = askModel(endpoint, question)
      .then((answer) => remember(key, answer))
      .finally(() => inFlight.delete(key));
    inFlight.set(key, asked);
    return asked;
  }

  return {
    name: main.label,
    contextTokens: main.contextTokens,
    ask,
    usage: () => ({ ...budget.spent(), cacheHits }),
    notices: () => [...notices.values()],
  };
}
