import { expect, test } from "vitest";
import { ciRecipe } from "../../src/app/ci-recipes.ts";

const source = { url: "https://git.example.com/tools/plumbline.git", ref: "COMMIT_ID" };
const NOTE = `# What \`plumbline init\` writes. To use it by hand, put your copy of Plumbline in place of git.example.com and COMMIT_ID.\n`;

test.each(["github", "github-forks", "gitlab", "gitlab-forks", "gitea", "gitea-forks"])(
  "ci/examples/%s.yml is current",
  async (name) => {
    await expect(NOTE + ciRecipe(name, { source }).files[0].content).toMatchFileSnapshot(
      `../../ci/examples/${name}.yml`,
    );
  },
);
