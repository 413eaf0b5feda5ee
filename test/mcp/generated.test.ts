import { expect, test } from "vitest";
import { reviewPrompt } from "../../src/mcp/prompts.ts";

test("the plugin's skill is the server's review prompt", async () => {
  const skill = `---

name: plumbline-review
description: Reviews a code change by the team's rules and for real defects, through Plumbline's tools. Use when asked to review a change, diff, branch, commit or pull request. Input is the current work or what the user names. Output is a verdict, then each finding with its place, evidence and advice.
---

${reviewPrompt("the change that the user names")}

If Plumbline's tools are missing, the \`plumbline\` command is probably not installed. Say that the team's review did not run, and give no verdict. Do not fetch it with npx: the npm package named plumbline is another project.
`;
  await expect(skill).toMatchFileSnapshot("../../plugin/skills/plumbline-review/SKILL.md");
});
