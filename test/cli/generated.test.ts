import { expect, test } from "vitest";
import { programFor } from "../../src/cli/program.ts";

const INTRODUCTION = `# Commands

This page is generated from the command's own help. A time is written \`90s\`, \`15m\` or \`3h\`, and a count \`500\`, \`200k\` or \`2m\`.

| Exit code | Meaning |
|---|---|
| 0 | Nothing blocks, or there was nothing to review |
| 1 | A finding blocks. Wins over 3. |
| 2 | Could not run: usage, bad rules, a git failure or a refused key |
| 3 | Partial: an outage or a budget left work undone |
`;

function helpOf(command) {
  let text = "";
  command
    .configureHelp({ helpWidth: 116 })
    .configureOutput({ writeOut: (part) => (text += part) })
    .outputHelp();
  return text.trimEnd();
}

function sections(command, path = []) {
  return command.commands.flatMap((each) => {
    const names = [...path, each.name()];
    return [
      `${"#".repeat(names.length + 1)} ${names.join(" ")}\n\n\`\`\`text\n${helpOf(each)}\n\`\`\`\n`,
      ...sections(each, names),
    ];
  });
}

test("every command's help has examples", async () => {
  const bare = sections(await programFor({ host: { env: {} } })).filter((help) => !/^Examples?:$/m.test(help));
  expect(bare).toEqual([]);
});

test("docs/commands.md is current", async () => {
  const all = sections(await programFor({ host: { env: {} } })).join("\n");
  // The model's flags are the same everywhere, so only `review` lists them.
  const [flags] = /^Model:\n(?: .*\n)+/m.exec(all);
  const [first, ...rest] = all.split(flags);
  const page = `${INTRODUCTION}\n${first}${flags}${rest.join("Model: the flags of `review`\n")}`;
  await expect(page).toMatchFileSnapshot("../../docs/commands.md");
});
