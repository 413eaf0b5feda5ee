import * as z from "zod";
import { createGit } from "../adapters/git/command.ts";
import { checkPatterns } from "../checks/detectors.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { question } from "../core/question.ts";
import { LANGUAGES } from "../syntax/languages.ts";
import { parseSource } from "../syntax/parse.ts";
import { assertCanPost, configuredForges } from "./forge.ts";
import { locateRepository } from "./forge-location.ts";
import { type ModelOptions, openModel } from "./model.ts";
import { openHome } from "./rules-bench.ts";
import { openSubject } from "./subject.ts";

export interface Diagnosis {
  readonly topic: string;
  /** `off` is an optional part that is not set up. */
  readonly state: "ok" | "off" | "failed";
  readonly detail: string;
  readonly advice: string | null;
}

type Options = ModelOptions & { readonly rules?: string };
/** A plain string is the detail of a part that works. */
type Probe = (options: Options, host: Host) => Promise<string | { readonly off: string; readonly advice: string }>;

/** An older one takes no settings from the environment, which is how it gets a forge's token. */
const OLDEST_GIT = "2.31";

const PROBES: Readonly<Record<string, Probe>> = {
  async git(_, host) {
    const version = /\d+\.\d+(\.\d+)?/.exec((await createGit(host.cwd, host).run(["--version"])).stdout)?.[0] ?? "";
    if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) return version;
    throw new PlumblineError(`git ${version} is too old`, `Install git ${OLDEST_GIT} or later.`);
  },
  async change(_, host) {
    const { change } = await openSubject({ kind: "branch" }, host);
    return `changed files on this branch: ${change.files.length}`;
  },
  async syntax() {
    for (const { extensions } of LANGUAGES) await parseSource(`probe.${extensions[0]}`, "x\n");
    return `${LANGUAGES.length} languages load`;
  },
  async rules(options, host) {
    const { policy } = await openHome(options, host);
    for (const rule of policy.rules) await checkPatterns(rule);
    if (policy.files.length > 0)
      return `${policy.rules.length} on, with the built-in ones, from ${policy.files.join(", ")}`;
    return { off: "built-in rules only", advice: policy.notices[0] ?? "Run `plumbline init` for a starter file." };
  },
  async model(options, host) {
    const model = await openModel({ ...options, cache: false }, host);
    if (!model)
      return { off: "none is named, so reviews use rules alone", advice: "Set PLUMBLINE_MODEL, or give --model." };
    const wording = { purpose: "probe", system: "Reply in JSON.", prompt: "Set `ready` to true." };
    const answer = await model.ask(question(wording, z.object({ ready: z.boolean() })));
    if (answer.ok) return `${model.name} answers`;
    throw new PlumblineError(answer.reason, "Check the model's name, its key and the network.");
  },
  async forge(_, host) {
    if ((await configuredForges(host)).length === 0) {
      return { off: "no token, so nothing can be posted", advice: "Set GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN." };
    }
    const { forge, repository } = await locateRepository(host);
    await assertCanPost(forge, repository);
    return `${(await forge.self()).login} has access to ${forge.url}/${repository}`;
  },
};

/** Checks each part of the set-up in turn. A named model is sent one tiny request, which holds no code. */
export async function* diagnose(options: Options, host: Host): AsyncGenerator<Diagnosis> {
  for (const [topic, probe] of Object.entries(PROBES)) {
    try {
      const result = await probe(options, host);
      yield typeof result === "string"
        ? { topic, state: "ok", detail: result, advice: null }
        : { topic, state: "off", detail: result.off, advice: result.advice };
    } catch (error) {
      if (!(error instanceof PlumblineError)) throw error;
      yield { topic, state: "failed", detail: error.message, advice: error.advice };
    }
  }
}
