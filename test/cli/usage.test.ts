import { expect, test } from "vitest";
import { plumbline } from "../support/cli.ts";
import { repository } from "../support/repository.ts";

test.each([
  ["reveiw", "Did you mean review?"],
  ["review --stagd", "Did you mean --staged?"],
  ["help rules tset", "Did you mean test?"],
  ["validate", "Did you mean `plumbline rules validate` or `plumbline skill validate`?"],
  ["--model=a/b doctor", "Write `plumbline doctor --model`."],
  ["init --model a/b", "Add --ci"],
  ["init --ci github --source https://git.example.com/plumbline", "End it with #COMMIT"],
])("%s names the next step, and writes nothing", async (line, advice) => {
  const repo = repository();
  expect(await plumbline(repo, line.split(" "))).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  expect(repo.git("status", "--short")).toBe("");
});

test.each([
  ["help", /^Usage: plumbline \[options\]/],
  ["help rules test", /^Usage: plumbline rules test /],
  ["help init now", /^Usage: plumbline init /],
  ["version", /^\d+\.\d+\.\d+\n$/],
])("%s answers", async (line, answer) => {
  expect(await plumbline(repository(), line.split(" "))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(answer),
  });
});

test("a first review says what to try when there is no new work, and what to do about a committed .env", async () => {
  const repo = repository({ "a.txt": "a\n" });
  expect(await plumbline(repo, ["review"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("--commit HEAD"),
  });
  repo.commit({ ".env": "DEBUG=1\n" });
  expect((await plumbline(repo, ["review", "--commit", "HEAD"])).stdout).toMatch(
    /\.env \(the whole file\)\n +=.*Take `\.env` out of version control/,
  );
});

test("an old Node is named, with the code for a run that could not start", async () => {
  const pretend = `Object.defineProperty(process.versions, "node", { value: "20.1.0" })`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretend)}` };
  expect(await plumbline(repository(), ["review"], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Node 20\.1\.0\n help: Put Node 26/),
  });
});
