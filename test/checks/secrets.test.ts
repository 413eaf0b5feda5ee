import { generateKeyPairSync } from "node:crypto";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withoutCredentials } from "../../src/checks/secrets/environment.ts";
import { valueFinder } from "../../src/checks/secrets/known-values.ts";
import { createMasker } from "../../src/checks/secrets/masker.ts";
import { commitsSecrets } from "../../src/checks/secrets/secret-files.ts";
import { SECRETLINT_RULES } from "../../src/checks/secrets/secretlint.ts";
import { secretsIn } from "../../src/checks/secrets/secrets.ts";
import { textOf } from "../../src/core/lines.ts";
import { holdsMask, MASK } from "../../src/core/mask.ts";
import { change, fileChange, snapshot } from "../support/records.ts";
import { jwt, random, tokens } from "../support/secrets.ts";

const added = (path, text) => fileChange(path, null, `${text}\n`);
const kinds = async (path, text) => (await secretsIn(added(path, text), "new")).map((secret) => secret.kind);
const masked = async (path, text) => (await createMasker(null, {}).file(added(path, text))).text.trimEnd();
const TOKEN = tokens()["GitHub token"];
const PASSWORD = ["Wint3r", "Gr@pes"].join("");
const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .trim();

describe("detection", () => {
  it.each(Object.entries(tokens()))("blocks and masks a %s", async (kind, token) => {
    expect(await kinds("src/a.ts", `use("${token}"); // secretlint-disable-line`)).toEqual([kind]);
    expect(await masked("src/a.ts", `use("${token}");`)).toBe(`use("${MASK}");`);
  });

  it("accounts for every rule of secretlint's preset", () => {
    const names = rules.map((rule) => rule.meta.id.replace("@secretlint/secretlint-rule-", ""));
    const others = ["basicauth", "database-connection-string", "filter-comments", "gcp", "privatekey"];
    expect(names.toSorted()).toEqual([...Object.keys(SECRETLINT_RULES), ...others].toSorted());
  });

  it.each([
    ["a.py", 'password = "@"', PASSWORD],
    ["a.py", 'DB_PASSWORD: str = os.getenv("DB_PASSWORD", "@")', PASSWORD],
    ["a.ts", 'const apiKey =\n  "@";', random(32)],
    ["a.ts", 'const secret = process.env.JWT_SECRET || "@";', random(32)],
    ["a.go", 'dbPass := "@"', PASSWORD],
    ["A.java", 'source.setPassword("@");', PASSWORD],
    ["A.cs", 'var c = "Server=db;Password=@;Pooling=true";', PASSWORD],
    ["a.php", "'password' => '@',", PASSWORD],
    ["a.json", '{"client_secret": "@"}', random(40)],
    ["a.yml", "  password: @", PASSWORD],
    ["a.yml", "  password: @ # the main one", ["k7", "R(w", "p9Lq2"].join("&")],
    ["a.yml", "  password: >-\n    @", PASSWORD],
    ["a.yml", "- name: DB_PASSWORD\n  value: @", PASSWORD],
    ["a.yml", "url: postgres://app:@\0db.corp.net/app", PASSWORD],
    ["a.xml", "<password>@</password>", PASSWORD],
    ["a.properties", "db.password=${DB_PASSWORD:@}", PASSWORD],
    ["a.ini", "aws_secret_access_key = @", `${random(20)}/${random(19)}`],
    ["Dockerfile", "ENV API_TOKEN=@", random(24)],
    [".npmrc", "//registry.corp.net/:_authToken=@", random(36)],
    ["a.cs", '"AccountName=a;AccountKey=@;"', `${random(86)}==`],
    ["a.sh", 'curl -H "Authorization: Bearer @"', random(40)],
    ["a.txt", "@", `ghs_12345_${jwt({ iss: "a" })}`],
    ["a.py", "# 密钥@", TOKEN],
    ["a.json", '"one\\n@"', TOKEN],
    ["test/a.test.ts", '"@"', TOKEN],
  ])("blocks and masks in %s: %j", async (path, form, value) => {
    const fill = (text) => form.replace("@", text).replace("\0", "@");
    expect(await kinds(path, fill(value))).toHaveLength(1);
    expect(await masked(path, fill(value))).toBe(fill(MASK));
  });

  it.each([
    ["a.py", 'password = os.environ["DB_PASSWORD"]'],
    ["a.tsx", 'const type = hidden ? "password" : "text";'],
    ["a.js", '{"newPassword":"\\u65B0\\u5BC6\\u7801"}'],
    ["a.sh", "sed -i 's|APP_SECRET=.*|APP_SECRET=1|' .env"],
    ["compose.yml", '--secret="$$EVM_KEY_SECRET"'],
    ["a.py", "connect(user=user, password=password1)"],
    ["a.ts", 'const labels = { password: "Enter your password", token: "access_token" };'],
    ["a.ts", 'const url = "postgres://app:${password}@db.corp.net/app";'],
    ["a.java", 'String q = "password="+pw1+"&x=1";'],
    ["a.yml", "password: ${{ secrets.DB_PASSWORD }}"],
    ["a.yml", "- JWT_SECRET=${JWT_SECRET:?set it first}"],
    ["package.json", '"minipass": "^7.0.4", "jsonwebtoken": "9.0.0-beta.1"'],
    ["a.json", `"integrity": "sha512-${random(86)}=="`],
    ["a.go", `const commit = "${random(40, "", "0123456789abcdef")}"`],
  ])("leaves alone in %s: %s", async (path, text) => {
    expect(await kinds(path, text)).toEqual([]);
    expect(await masked(path, text)).toBe(text);
  });

  it.each([
    ["a.ts", `const key = "ghp_${"x".repeat(36)}";`],
    ["a.ts", 'const password = "changeme123";'],
    ["a.ts", `const t = "${jwt({ exp: 1500000000 })}";`],
    ["a.yml", "url: postgres://postgres:postgres@localhost/app"],
    ["a.yml", `password: "$2b$10$${random(53)}"`],
    ["src/login.test.ts", `const password = "${PASSWORD}";`],
    ["a.js", '{ token: "string.quoted.double.actionscript.2" }'],
    ["a.vue", `ref("sk-${"1234567890abcdef".repeat(2)}")`],
    ["locales/de.json", '"password": "Kennwort"'],
  ])("masks but does not block in %s: %s", async (path, text) => {
    expect(await kinds(path, text)).toEqual([]);
    expect(holdsMask(await masked(path, text))).toBe(true);
  });

  it("reports only changed lines, on either side", async () => {
    const file = fileChange("a.py", `a = "${TOKEN}"\nb = 1\nc = "${TOKEN}"\n`, `a = "${TOKEN}"\nb = 2\n`);
    expect(await secretsIn(file, "new")).toEqual([]);
    expect(await secretsIn(file, "old")).toEqual([{ kind: "GitHub token", line: 3, endLine: 3 }]);
  });

  it.each([
    ["as it is", KEY],
    ["in JSON", JSON.stringify({ private_key: KEY })],
    [
      "joined",
      KEY.split("\n")
        .map((line) => `  "${line}\\n"`)
        .join(" +\n"),
    ],
    ["in YAML", `key: |\n${KEY.replace(/^/gm, "  ")}`],
  ])("finds a private key %s, and masks every line", async (_, text) => {
    expect(await kinds("a.txt", text)).toEqual(["private key"]);
    const result = await masked("a.txt", text);
    expect(result).toBe(
      KEY.split("\n")
        .slice(1, -1)
        .reduce((all, line) => all.replace(line, MASK), text),
    );
  });

  it("finds an edit in the middle of a key", async () => {
    const file = fileChange("a.txt", `${KEY}\n`, `${KEY.replace(KEY.split("\n")[5], random(64))}\n`);
    expect(await secretsIn(file, "new")).toEqual([{ kind: "private key", line: 1, endLine: 6 }]);
  });

  it("gets through long repetitive lines", async () => {
    const slashes = KEY.split("\n")[0] + "\\".repeat(1_000_000);
    expect(await masked("a.txt", slashes)).toBe(slashes);
    for (const unit of ["password=", 'token="', "eyJ", "xoxb-", "://a:", `${KEY.split("\n")[0]} `, `${TOKEN} `]) {
      expect((await masked("a.yml", unit.repeat(200_000 / unit.length))).split("\n")).toHaveLength(1);
    }
  });
});

describe("secret files", () => {
  it.each([
    [".env", "PORT=3000", true],
    ["api/.env.production", "PORT=3000", true],
    [".env.development", "PORT=3000", false],
    ["deploy/eu.env", `DB_PASSWORD=${PASSWORD}`, true],
    [".env.example", "KEY=", false],
    [".env", "# nothing", false],
    ["id_rsa", KEY, true],
    ["id_rsa.pub", "ssh-rsa AAAA", false],
    ["config/master.key", random(32), true],
    ["ca.pem", "-----BEGIN CERTIFICATE-----", false],
    ["test/fixtures/server.key", KEY, false],
  ])("adding %s", (path, text, blocks) => {
    expect(commitsSecrets(added(path, text))).toBe(blocks);
  });

  it("masks every value", async () => {
    const text = "# Notes\nexport A=one\nB=\"two\nlast=\"\n# C=old\nD=\nE: 'x y'";
    expect(await masked(".env", text)).toBe(
      `# Notes\nexport A=${MASK}\nB="${MASK}\n${MASK}"\n# C=${MASK}\nD=\nE: '${MASK}'`,
    );
  });
});

describe("masker", () => {
  it("masks removed lines, and gives a clean file back as it is", async () => {
    const masker = createMasker(null, {});
    const file = await masker.file(fileChange("a.py", `x = 1\nk = "${TOKEN}"\n`, "x = 1\nk = key()\n"));
    expect(textOf(file, "old")).toBe(`x = 1\nk = "${MASK}"\n`);
    const clean = added("a.py", "x = 1");
    expect(await masker.file(clean)).toBe(clean);
  });

  it("masks other occurrences of the change's values and the operator's", async () => {
    const files = [added("a.py", `password = "${PASSWORD}"`), added(".env", "HOST=localhost\nAPI_KEY=plum-8842")];
    const env = { GITEA_TOKEN: "own-7781", PGPASSWORD: "postgres", HTTPS_PROXY: "http://u:pr0xy-pw@proxy:1" };
    const text = await createMasker(change(files), env).text(
      `${PASSWORD} plum-8842 own-7781 pr0xy-pw localhost postgres`,
    );
    expect(text).toBe(`${`${MASK} `.repeat(4)}localhost postgres`);
  });

  it("masks a snapshot and hides its secret files", async () => {
    const view = createMasker(null, {}).snapshot(snapshot({ "a.ts": `load("${TOKEN}")`, ".env": "load=1" }));
    expect(await view.list()).toEqual(["a.ts"]);
    expect([...(await view.read(["a.ts", ".env"]))]).toEqual([["a.ts", `load("${MASK}")`]]);
    expect(await view.search(["load"])).toEqual([{ path: "a.ts", line: 1, text: `load("${MASK}")` }]);
  });

  it("keeps JSON parseable and its lines, hides the secret, and is settled after one pass", async () => {
    const secret = fc.constantFrom(...Object.values(tokens()), KEY);
    await fc.assert(
      fc.property(fc.string(), secret, fc.string(), async (before, value, password) => {
        const text = JSON.stringify({ note: `${before} ${value}`, password }, null, 1);
        const result = await masked("a.json", text);
        expect(Object.keys(JSON.parse(result))).toEqual(["note", "password"]);
        expect(result.split("\n")).toHaveLength(4);
        expect(result).not.toContain(value.split("\n")[2] ?? value);
        expect(await masked("a.json", result)).toBe(result);
      }),
    );
  });

  it("finds known values wherever a plain search does", async () => {
    const word = (minLength) => fc.string({ unit: fc.constantFrom("a", "-"), minLength, maxLength: minLength * 3 });
    await fc.assert(
      fc.property(fc.array(word(5).map((value) => `${value}-`)), word(40), (values, text) => {
        const ends = [...text]
          .map((_, at) => at + 1)
          .filter((end) => values.some((value) => text.endsWith(value, end)));
        expect(valueFinder(values)(text).map((span) => span.end)).toEqual(ends);
      }),
    );
  });

  it("takes credentials out of a command's environment", () => {
    const env = { PATH: "/bin", OPENAI_API_KEY: "a", CI_JOB_TOKEN: "b", PLUMBLINE_MODEL: "c", DB: "pg://u:p@h" };
    expect(withoutCredentials(env)).toEqual({ PATH: "/bin" });
  });
});
