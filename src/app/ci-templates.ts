/** Values that are safe to write into YAML and shell as they are. */
export interface Plan {
  readonly url: string;
  readonly ref: string;
  readonly model: string | null;
  readonly keyVariables: readonly string[];
}

const CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1";
const ACTION_FOLDER = ".plumbline-action";

const FORK_WARNING = `# This workflow runs with secrets for anyone's pull request. That is safe only because it checks out the base, and
# Plumbline reads the change as git objects. Add no step that checks out, builds or runs the pull request, and do not
# pass --allow-linters.
`;

const expression = (text: string): string => `\${{ ${text} }}`;
const indented = (spaces: number, lines: readonly string[]): string =>
  lines.map((line) => " ".repeat(spaces) + line).join("\n");

/** Unlike `git clone`, this takes a commit id too. */
function fetchCommands({ url, ref }: Plan, folder: string): string[] {
  return [
    `git init -q ${folder}`,
    `git -C ${folder} fetch -q --depth 1 ${url} ${ref}`,
    `git -C ${folder} checkout -q FETCH_HEAD`,
  ];
}

/** `uses` can name a repository of github.com. One that is anywhere else is fetched, and used as a folder. */
function useAction(onGitHub: boolean, plan: Plan): string[] {
  const name = onGitHub && /^https:\/\/github\.com\/(.+?)(\.git)?$/.exec(plan.url)?.[1];
  if (name) return [`- uses: ${name}@${plan.ref}`];
  const commands = [`rm -rf ${ACTION_FOLDER}`, ...fetchCommands(plan, ACTION_FOLDER)];
  return [
    "- name: Fetch Plumbline",
    "  run: |",
    ...commands.map((line) => `    ${line}`),
    `- uses: ./${ACTION_FOLDER}`,
  ];
}

export function actionsWorkflow(
  name: "github" | "github-forks" | "gitea" | "gitea-forks" | "forgejo",
  plan: Plan,
): string {
  const onGitHub = name.startsWith("github");
  const forks = name.endsWith("-forks");
  const keys = plan.keyVariables.map((key) => `  ${key}: ${expression(`secrets.${key}`)}`);
  const steps = [
    `- uses: ${CHECKOUT}`,
    "  with:",
    "    persist-credentials: false",
    ...useAction(onGitHub, plan),
    "  with:",
    // Gitea's own token only reads when the pull request is a fork's, whatever the event.
    ...(name === "gitea-forks" ? [`    token: ${expression("secrets.PLUMBLINE_TOKEN")}`] : []),
    `    model: ${plan.model ? `"${plan.model}"` : expression("vars.PLUMBLINE_MODEL")}`,
    `    model-name: ${expression("vars.PLUMBLINE_MODEL_NAME")}`,
    ...(keys.length > 0 ? ["  env:", ...keys.map((line) => `  ${line}`)] : []),
  ];
  return `${forks ? FORK_WARNING : ""}name: Plumbline

on:
  ${forks ? "pull_request_target" : "pull_request"}:
    types: [opened, reopened, synchronize${onGitHub ? ", ready_for_review" : ""}]

permissions:
  contents: read${onGitHub ? " # With write, threads are also resolved once their findings are fixed." : ""}
  issues: ${onGitHub ? "read" : "write"}
  pull-requests: write
  statuses: write

concurrency:
  group: plumbline-${expression("github.event.pull_request.number")}
  cancel-in-progress: true

jobs:
  review:${onGitHub ? `\n    if: ${expression("!github.event.pull_request.draft")}` : ""}
    runs-on: ${name === "forgejo" ? "docker" : "ubuntu-latest"}
    timeout-minutes: 30
    steps:
${indented(6, steps)}
`;
}

const GITLAB_RUNNER = `  image: node:26-trixie
  needs: []
  inherit:
    default: [tags]`;

const gitlabInstall = (plan: Plan): string => `    - |
      if [ -z "\${GITLAB_TOKEN:-}" ]; then
        echo "GITLAB_TOKEN is not set, and CI_JOB_TOKEN cannot post. Add an access token with the api scope as a CI variable that this pipeline gets." >&2
        exit 2
      fi
    - |
      tool=$(mktemp -d)
${indented(6, fetchCommands(plan, '"$tool"'))}
      sh "$tool/ci/install.sh"`;

const gitlabModel = ({ model }: Plan): string => (model ? `\n    PLUMBLINE_MODEL: "${model}"` : "");

export function gitlabJob(plan: Plan): string {
  return `# Do not name the job "plumbline": GitLab would take the commit status of that name for a retry of it.
plumbline-review:
${GITLAB_RUNNER}
  rules:
    # A fork's pipeline has none of this project's variables.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  interruptible: true
  resource_group: plumbline-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  variables:
    # Plumbline fetches the commits itself. With no checkout, a change cannot put files in the cache's folder.
    GIT_STRATEGY: none${gitlabModel(plan)}
  cache:
    key: plumbline-$CI_MERGE_REQUEST_IID
    paths: [.plumbline/cache/answers]
    when: always
  script:
    - rm -f .plumbline/report.json .plumbline/code-quality.json
${gitlabInstall(plan)}
    - sh "$tool/ci/review.sh" .plumbline/report.json .plumbline/cache --also codequality:.plumbline/code-quality.json
  artifacts:
    when: always
    expire_in: 30 days
    paths: [.plumbline/report.json]
    reports:
      codequality: .plumbline/code-quality.json
`;
}

/** A merge request's pipeline runs the fork's CI file, so the job with the token has to be started by something else. */
export function gitlabSweepJob(plan: Plan): string {
  return `# Reviews every merge request that has changed, forks' too. It runs on a schedule from the default branch, and reads
# each change as git objects. Do not pass --allow-linters.
plumbline-sweep:
${GITLAB_RUNNER}
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: plumbline-sweep
  timeout: 1 hour
  variables:
    GIT_STRATEGY: none${gitlabModel(plan)}
  cache:
    key: plumbline-sweep
    paths: [.plumbline/data]
    when: always
  script:
${gitlabInstall(plan)}
    - export PATH="$PATH:$tool/.tools/claude/node_modules/.bin"
    - node "$tool/dist/cli.js" sweep --repos "$CI_PROJECT_PATH" --data-dir .plumbline/data
  allow_failure:
    exit_codes: 3 # Something was left for the next sweep.
`;
}
