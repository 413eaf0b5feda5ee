import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { ciRecipe, RECIPES } from "../../src/app/ci-recipes.ts";
import { PlumblineError } from "../../src/core/error.ts";
import { CLI } from "../support/cli.ts";
import { ACTION, NO_TODO, ROOT, run } from "../support/forges/ci-runner.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { repository, scratch } from "../support/repository.ts";

const actionlint = outsideProgram("actionlint");
const source = { url: "https://git.example.com/tools/plumbline.git", ref: "a".repeat(40) };
const contentOf = (name, options = {}) => ciRecipe(name, { source, ...options }).files[0].content;

describe.skipIf(!actionlint)("actionlint", () => {
  const lint = (files, ...flags) => {
    const { dir, env, write } = repository();
    write({ ...files, ".plumbline-action/action.yml": readFileSync(join(ROOT, "action.yml")) });
    // shellcheck is installed beside it.
    return run(actionlint, flags, {
      cwd: dir,
      env: { ...env, PATH: `${dirname(realpathSync(actionlint))}:${env.PATH}` },
    });
  };
  const workflows = (contents) =>
    Object.fromEntries(contents.map((content, index) => [`.github/workflows/${index}.yml`, content]));

  test("passes the workflows, with the inputs that they give the Action", async () => {
    const onGitHub = {
      source: { ...source, url: "https://github.com/OWNER/plumbline.git" },
      model: "claude-code",
      keyVariables: [],
    };
    const all = [
      contentOf("github"),
      contentOf("github-forks"),
      contentOf("github", onGitHub),
      contentOf("gitea"),
      contentOf("gitea-forks"),
    ];
    expect(await lint(workflows(all))).toEqual({ code: 0, log: "" });
    expect(all[2]).toContain(`uses: OWNER/plumbline@${source.ref}`);
    expect((await lint(workflows([all[0].replace("model-name:", "modelname:")]))).log).toContain(
      'input "modelname" is not defined',
    );
  });

  test("passes the Action's own steps, which it reads only as a workflow's", async () => {
    const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: "string" }]));
    const workflow = {
      on: { workflow_call: { inputs } },
      jobs: { action: { "runs-on": "ubuntu-latest", steps: ACTION.runs.steps } },
    };
    expect(await lint(workflows([stringify(workflow, { lineWidth: 0 })]))).toEqual({ code: 0, log: "" });
  });
});

test("other people's actions are pinned, and no shell step has an expression spliced into it", () => {
  const steps = [
    ...ACTION.runs.steps,
    ...["github", "github-forks", "gitea"].flatMap((name) => parse(contentOf(name)).jobs.review.steps),
  ];
  for (const step of steps) {
    if (step.uses) expect(step.uses).toMatch(/^\.\/|@[0-9a-f]{40}$/);
    else expect(step.run).not.toContain("${{");
  }
});

test.each(["github-forks", "gitea-forks"])("%s checks out the base alone, and takes no artifact", (name) => {
  const { on, permissions, jobs } = parse(contentOf(name));
  expect([Object.keys(on), permissions.contents]).toEqual([["pull_request_target"], "read"]);
  expect(jobs.review.steps[0].with).toEqual({ "persist-credentials": false });
  expect(JSON.stringify(jobs)).not.toMatch(/pull_request\.head|head_ref|artifact|allow-linters/);
});

test.each(RECIPES.filter((name) => name !== "git-hook"))(
  "%s needs the source, and takes nothing that would change its meaning",
  (name) => {
    for (const { content } of ciRecipe(name, { source, model: "ollama/qwen3:8b" }).files)
      expect(parse(content)).toBeTypeOf("object");
    const bad = [
      {},
      { source: { ...source, url: "https://me:secret@git.example.com/a/b" } },
      { source: { ...source, url: "git@git.example.com:a/b" } },
      { source: { ...source, ref: "main; id" } },
      { source, model: "${{ github.token }}" },
    ];
    for (const options of bad) expect(() => ciRecipe(name, options)).toThrow(PlumblineError);
  },
);

test("the git hook and pre-commit's stop a commit that a rule blocks", async () => {
  const { dir, env, git, write } = repository({ ".review-rules.yaml": NO_TODO });
  const [hook] = ciRecipe("git-hook", {}).files;
  writeFileSync(join(dir, git("rev-parse", "--git-path", hook.path)), hook.content, {
    mode: hook.executable ? 0o755 : 0o644,
  });
  const bin = scratch();
  writeFileSync(join(bin, "plumbline"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });
  const commit = (content) => {
    write({ "a.js": content });
    git("add", "a.js");
    return run("git", ["commit", "-m", "Add"], { cwd: dir, env: { ...env, PATH: `${bin}:${env.PATH}` } });
  };
  expect(await commit("// TODO\n")).toMatchObject({ code: 1, log: expect.stringContaining("no-todo") });
  expect((await commit("// Done\n")).code).toBe(0);

  const [published] = parse(readFileSync(join(ROOT, ".pre-commit-hooks.yaml"), "utf8"));
  write({ "a.js": "// TODO\n" });
  git("add", "a.js");
  expect((await run(join(ROOT, published.entry), [], { cwd: dir, env })).code).toBe(1);
  expect(parse(contentOf("pre-commit")).repos).toEqual([
    { repo: source.url, rev: source.ref, hooks: [{ id: published.id }] },
  ]);
});
