import { PlumblineError } from "../core/error.ts";
import { actionsWorkflow, gitlabJob, gitlabSweepJob, type Plan } from "./ci-templates.ts";

export const RECIPES = [
  "github",
  "github-forks",
  "gitlab",
  "gitlab-forks",
  "gitea",
  "gitea-forks",
  "forgejo",
  "pre-commit",
  "git-hook",
] as const;
export type RecipeName = (typeof RECIPES)[number];

/** Where Plumbline's own repository is. It is not on npm, and the team that runs it chooses which copy to trust. */
interface PlumblineSource {
  /** An https address that CI can clone without a password. */
  readonly url: string;
  /** A full commit id, or a tag or branch. */
  readonly ref: string;
}

export interface RecipeOptions {
  /** Every recipe but `git-hook` needs it. */
  readonly source?: PlumblineSource;
  /** Written into the file. Without it, the CI variable PLUMBLINE_MODEL names the model. */
  readonly model?: string;
  /** The secrets that a workflow passes on. */
  readonly keyVariables?: readonly string[];
}

interface RecipeFile {
  /** From the repository's root. `hooks/…` of a `git-hook` is what `git rev-parse --git-path` takes. */
  readonly path: string;
  readonly content: string;
  readonly executable: boolean;
  /** For a file that the user may have already, and that must not be replaced: what to add to it. */
  readonly addition: string | null;
}

export interface Recipe {
  readonly files: readonly RecipeFile[];
  /** What is left for the user to do, one sentence each. */
  readonly nextSteps: readonly string[];
}

const KEY_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "OPENAI_API_KEY",
  "GEMINI_API_KEY",
  "PLUMBLINE_API_KEY",
  "CLAUDE_CODE_OAUTH_TOKEN",
];
export const HOOK_COMMAND = "plumbline review --staged --allow-partial";
const GITLAB_JOB = ".gitlab/plumbline.yml";

/** These values are written into YAML, shell and workflow expressions, so each is held to characters that mean nothing there. */
function checked(value: string | undefined, shape: RegExp, what: string, advice: string): string {
  if (value !== undefined && shape.test(value)) return value;
  throw new PlumblineError(
    value === undefined ? `${what} is not known` : `${what} cannot be written into a CI file`,
    advice,
  );
}

function planOf({ source, model, keyVariables = KEY_VARIABLES }: RecipeOptions): Plan {
  const address = "Give the https address of your copy of Plumbline's repository, with no user name or password.";
  return {
    url: checked(
      source?.url.trim().replace(/\/+$/, ""),
      /^https?:\/\/[\w.:-]+(\/[\w.~+-]+)+$/,
      "The address of Plumbline's repository",
      address,
    ),
    ref: checked(
      source?.ref.trim(),
      /^\w[\w./+-]*$/,
      "Plumbline's version",
      "Give a full commit id, a tag or a branch.",
    ),
    model:
      model === undefined
        ? null
        : checked(model, /^\w[\w./:+-]*$/, "The model", "Name it in the CI variable PLUMBLINE_MODEL instead."),
    keyVariables: keyVariables.map((name) => checked(name, /^[A-Z][A-Z\d_]*$/, name, "Give a variable's name.")),
  };
}

function file(path: string, content: string, addition: string | null = null): RecipeFile {
  return { path, content, addition, executable: content.startsWith("#!") };
}

/** The files that set Plumbline up for one forge's CI, or before each commit. */
export function ciRecipe(name: RecipeName, options: RecipeOptions): Recipe {
  if (name === "git-hook") {
    const files = [file("hooks/pre-commit", `#!/bin/sh\nexec ${HOOK_COMMAND}\n`, `${HOOK_COMMAND} || exit\n`)];
    return { files, nextSteps: ["Keep `plumbline` on your PATH. `git commit --no-verify` skips the review."] };
  }
  const plan = planOf(options);
  const modelStep = plan.model
    ? "Store the model's key as a CI secret, under its usual name."
    : "To use a model, name it in the CI variable PLUMBLINE_MODEL, and store its key as a CI secret.";
  switch (name) {
    case "pre-commit": {
      const entry = `  - repo: ${plan.url}\n    rev: "${plan.ref}"\n    hooks:\n      - id: plumbline\n`;
      return {
        files: [file(".pre-commit-config.yaml", `repos:\n${entry}`, entry)],
        nextSteps: ["Run `pre-commit install`."],
      };
    }
    case "gitlab":
    case "gitlab-forks": {
      const forks = name === "gitlab-forks";
      const include = `include:\n  - local: ${GITLAB_JOB}\n`;
      const tokenStep = `Store an access token with the api scope and the Developer role as the CI variable GITLAB_TOKEN: masked, and ${forks ? "" : "not "}protected.`;
      const scheduleStep = "Add a pipeline schedule for the default branch, such as every ten minutes.";
      return {
        files: [file(GITLAB_JOB, (forks ? gitlabSweepJob : gitlabJob)(plan)), file(".gitlab-ci.yml", include, include)],
        nextSteps: [tokenStep, ...(forks ? [scheduleStep] : []), modelStep],
      };
    }
    default: {
      const path = `.${name.replace("-forks", "")}/workflows/plumbline.yml`;
      const tokenStep = "Store the token of an account with write access as the secret PLUMBLINE_TOKEN.";
      const nextSteps = [...(name === "gitea-forks" ? [tokenStep] : []), modelStep];
      return { files: [file(path, actionsWorkflow(name, plan))], nextSteps };
    }
  }
}
