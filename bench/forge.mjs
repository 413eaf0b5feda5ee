// The suite for pull requests, on the tests' real Gitea.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { startFront } from "../test/support/forges/front.ts";
import { startGitea } from "../test/support/forges/gitea.ts";
import { outsideProgram } from "../test/support/outside-program.ts";
import { mcpOnForge, plumbline, reportNote } from "./commands.mjs";
import { checkOut } from "./corpus.mjs";

const run = promisify(execFile);

/** Each pull request holds the change, in a repository of its own, with some threads by a maintainer. */
function opener(gitea, dir, path) {
  let made = 0;
  return async (threads = 0) => {
    const repository = await gitea.createRepository(`app${++made}`);
    const header = `http.extraHeader=Authorization: token ${gitea.tokens.maintainer}`;
    await run("git", ["-c", header, "push", "-q", `${gitea.url}/${repository}.git`, "main", "work"], { cwd: dir });
    const fields = { branch: "work", title: "A change", description: "", draft: false, labels: [] };
    const number = await eventually(() => gitea.openPull({ repository, headRepository: repository, ...fields }));
    const comments = Array.from({ length: threads }, (_, at) => ({ path, body: "Rename this.", new_position: at + 1 }));
    const reviews = `/repos/${repository}/pulls/${number}/reviews`;
    if (threads > 0) await gitea.api("maintainer", "POST", reviews, { event: "COMMENT", comments });
    return gitea.page({ repository, number });
  };
}

/** Gitea takes note of a push in the background. */
async function eventually(attempt, tries = 100) {
  return attempt().catch(async (error) => {
    if (tries === 0) throw error;
    await new Promise((resolve) => setTimeout(resolve, 100));
    return eventually(attempt, tries - 1);
  });
}

export async function* forge({ repository, rules, scratch }) {
  const program = outsideProgram("gitea");
  if (!program) return;
  const front = await startFront((request) => gitea.answer(request));
  const gitea = await startGitea(front.origin, program);
  try {
    const change = repository.changeOf(12);
    const dir = checkOut(change, join(scratch, "forge"));
    const open = opener(gitea, dir, change.paths[0]);
    const env = gitea.env(gitea.tokens.bot);
    const flags = ["--rules", rules.plumbline];
    const reviewOf = (url) => ["review", "--pr", url, ...flags, "--format", "json"];
    const reportOf = async (url) => {
      const report = join(scratch, `${url.split("/").at(-3)}.json`);
      const [node, ...args] = plumbline("", dir, [...reviewOf(url), "--output", report]).argv;
      await run(node, args, { cwd: scratch, env: { PATH: process.env.PATH, HOME: join(scratch, "home"), ...env } });
      return report;
    };
    /** Adds the number of API requests to a command's note. */
    const counted = ({ prepare, note, ...command }) => ({
      ...command,
      prepare: () => Promise.resolve(prepare?.()).finally(front.reset),
      note: (stdout) => `${note(stdout)}, ${front.requests.filter(({ when }) => when !== "git").length} API requests`,
    });
    const cli = (name, args, more) => counted(plumbline(name, scratch, args, { env, ...more }));
    const posted = (stdout) => /\d+ new comments?/.exec(stdout)[0];
    const reviewAndPost = async (call, url) => {
      const { review } = await call("start_review", { pull_request: url, reviewer: "rules" });
      return `${(await call("post_review", { review })).newComments} new comments`;
    };
    const commands = [
      cli("`review --pr`", [], { prepare: async () => reviewOf(await open()), note: reportNote }),
      cli("`post`", ["post"], { prepare: async () => [await reportOf(await open())], note: posted }),
      counted(mcpOnForge("MCP, review and post", scratch, flags, env, open, reviewAndPost)),
    ];
    yield { title: `A new pull request of ${change.count} files`, slow: true, commands };

    const crowded = [];
    for (const threads of [20, 200]) {
      const url = await open(threads);
      crowded.push({ threads, url, report: await reportOf(url) });
    }
    const post = ({ threads, report }) => cli(`${threads} threads`, ["post", report], { note: posted });
    yield { title: "Ten times the threads: `post` again", slow: true, commands: crowded.map(post) };
    const note = (stdout) => `${JSON.parse(stdout).length} listed`;
    const list = ({ threads, url }) => cli(`${threads} threads`, ["fix", "--pr", url, "--list"], { note });
    yield { title: "Ten times the threads: `fix --list`", slow: true, commands: crowded.map(list) };
  } finally {
    front.close();
    await gitea.stop();
  }
}
