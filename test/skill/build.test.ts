import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildSkill } from "../../src/calibrate/skill.ts";
import { skillFaults } from "../../src/calibrate/skill-spec.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { tokens } from "../support/secrets.ts";

const asking = (id, extra = {}) => ({ id, actions: [{ type: "llm-query", prompt: `Is ${id} broken?` }], ...extra });
const skillOf = async (rules, settings = {}) => buildSkill(await policyFromText(JSON.stringify({ settings, rules })));
const faultsOf = ({ files }) => skillFaults(files.get("SKILL.md"), "plumbline-review", (path) => files.has(path));

describe("the built skill", () => {
  test("frequent rules stand under their priority, rare ones in references, and shadow ones nowhere", async () => {
    const examples = { flagged: ["DROP TABLE a;"], allowed: ["CREATE TABLE a;"] };
    const skill = await skillOf(
      [
        asking("small", { priority: "P2", scope: "*.ts" }),
        asking("grave", { priority: "P0", scope: "pay" }),
        asking("usual"),
        asking("rare", { scope: "db/**", examples }),
        asking("trial", { mode: "shadow" }),
      ],
      { language: "ja", instructions: [{ text: "Prefer early returns.", scope: "web" }] },
    );
    const text = skill.files.get("SKILL.md");
    expect(text).toMatch(/### P0.*Is grave broken\?.*### P1.*Is usual broken\?.*### P2.*Is small broken\?/s);
    expect(text).not.toContain("Is rare broken?");
    expect(text).toContain("in Japanese");
    expect(text).toContain(`version: "${skill.version}"`);
    expect([...skill.files.values()].join()).not.toContain("Is trial broken?");
    const read = (path) => skill.referencesFor([path]).map((each) => skill.files.get(each));
    expect(read("db/1.sql")).toEqual([expect.stringMatching(/Is rare broken\?.*DROP TABLE.*CREATE TABLE/s)]);
    expect(read("web/a.ts")).toEqual([expect.stringContaining("Prefer early returns.")]);
    expect(read("lib/a.ts")).toEqual([]);
  });

  test("the version changes with the rules and with nothing else", async () => {
    const [a, b, c] = await Promise.all(["x", "x", "y"].map((id) => skillOf([asking(id, { scope: "db" })])));
    expect(a.files).toEqual(b.files);
    expect(a.version).not.toBe(c.version);
  });

  test("a secret in a rule is masked", async () => {
    const token = tokens()["GitHub token"];
    const rule = asking("a", {
      scope: "db",
      description: `As in ${token}`,
      examples: { flagged: [`use("${token}")`] },
    });
    expect([...(await skillOf([rule], { instructions: token })).files.values()].join()).not.toContain(token);
  });

  test("any policy gives a valid skill of under 200 lines that holds every rule once", async () => {
    const rule = fc.record({
      priority: fc.constantFrom("P0", "P1", "P2", "info"),
      scope: fc.oneof(
        fc.constant([]),
        fc.nat(200).map((n) => [`服务/${n}/**`]),
      ),
      description: fc.constantFrom("", "Two\nlines\n---\nname: other", "long ".repeat(200)),
    });
    const holds = async (written) => {
      const skill = await skillOf(written.map((each, n) => asking(`rule${n}`, each)));
      expect(faultsOf(skill)).toEqual([]);
      expect(skill.files.get("SKILL.md").split("\n").length).toBeLessThan(200);
      expect([...skill.files.values()].join().match(/Is rule\d+ broken/g) ?? []).toHaveLength(written.length);
    };
    const fullest = Array.from({ length: 500 }, (_, n) => (n % 2 ? { scope: [`part${n}`] } : {}));
    await fc.assert(fc.property(fc.array(rule, { maxLength: 200, size: "max" }), holds), {
      numRuns: 8,
      examples: [[fullest]],
    });
  });
});

describe("the validator", () => {
  const faults = (fields, body = "", folder = "a-skill") =>
    skillFaults(`---\n${fields}\n---\n${body}`, folder, () => false);
  const sound = "name: a-skill\ndescription: Does it.";

  test("takes every field of the specification, with CRLF too", () => {
    expect(
      faults(`${sound}\r\nlicense: MIT\r\ncompatibility: git\r\nallowed-tools: Read\r\nmetadata: {v: "1"}\r`),
    ).toEqual([]);
  });

  test.each([
    ["name: A-skill\ndescription: x", /^name: must be lower-case/],
    ["name: a--skill\ndescription: x", /^name: must be lower-case/],
    ["name: a-\ndescription: x", /^name: must be lower-case/],
    [`name: ${"a".repeat(65)}\ndescription: x`, /at most 64/],
    ["name: other\ndescription: x", /folder's name/],
    ["name: a-skill", /^description: is required/],
    [`name: a-skill\ndescription: ${"x".repeat(1025)}`, /at most 1024/],
    [`${sound}\ncompatibility: ${"x".repeat(501)}`, /at most 500/],
    [`${sound}\nversion: "1"`, /version/],
    [`${sound}\nmetadata: {version: 1}`, /^metadata.version: must be text/],
    ["name: [", /not YAML/],
  ])("refuses frontmatter %#", (fields, message) => {
    expect(faults(fields)).toEqual([expect.stringMatching(message)]);
  });

  test("refuses a long file, a dead link and no frontmatter", () => {
    expect(faults(sound, `[a](references/a.md)${"\n".repeat(500)}`)).toEqual([
      expect.stringMatching(/504 lines/),
      expect.stringMatching(/references\/a.md, which is missing/),
    ]);
    expect(skillFaults("# Title\n", "a", () => true)).toEqual([expect.stringMatching(/must start with frontmatter/)]);
  });
});
