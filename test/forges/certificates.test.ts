import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { describe, expect, test } from "vitest";
import { plumbline, reviewJson } from "../support/cli.ts";
import { useForge } from "../support/forges.ts";
import { listen } from "../support/loopback.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { scratch } from "../support/repository.ts";

const openssl = outsideProgram("openssl");

describe.skipIf(!openssl)("a forge with a private certificate", () => {
  const server = useForge("gitlab");

  test("is trusted by both the API client and git through NODE_EXTRA_CA_CERTS, and not without it", async () => {
    const pr = await server.pullRequest({ head: { "a.js": "let a;\n" } });
    const dir = scratch();
    const request =
      "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync(openssl, request.split(" "), { cwd: dir, stdio: "pipe" });
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(dir, name)));
    const plain = new URL(server.url);
    const port = await listen(
      createServer({ key, cert }, (socket) =>
        pipeline(socket, connect(Number(plain.port), plain.hostname), socket, () => {}),
      ),
    );
    const secure = (url) => url.replace(plain.origin, `https://127.0.0.1:${port}`);
    const place = { dir, env: { ...pr.env, GITLAB_URL: secure(server.url) } };

    const { report } = await reviewJson(place, ["--pr", secure(pr.url)], {
      env: { NODE_EXTRA_CA_CERTS: join(dir, "cert.pem") },
    });
    expect(report.files).toMatchObject([{ path: "a.js" }]);
    const untrusted = await plumbline(place, ["review", "--pr", secure(pr.url)]);
    expect(untrusted).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/self-signed[\s\S]*NODE_EXTRA_CA_CERTS/),
    });
  });
});
