import { mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import type { GitAccess } from "../../core/forge.ts";
import type { Environment } from "../../core/host.ts";
import type { ProcessResult } from "../process.ts";
import type { Git } from "./command.ts";

/** A connection that gives less than this for a minute has stalled. */
const MIN_BYTES_PER_SECOND = "100";
const STALL_SECONDS = "60";

/** Settings in the environment stay out of the process list and off the disk. They follow any that are there already. */
function remoteEnvironment({ url, authorization }: GitAccess, env: Environment): Environment {
  const settings = [
    // After a redirect, git would send the header to the new address too.
    [`http.${url}.followRedirects`, "false"],
    ...(authorization
      ? [
          // The empty value drops a header that actions/checkout left, since GitHub refuses two.
          [`http.${url}.extraHeader`, ""],
          [`http.${url}.extraHeader`, `Authorization: ${authorization}`],
          // A refused token is no reason to try, or to erase, the user's stored password.
          ["credential.helper", ""],
        ]
      : []),
  ];
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${first + index}`, key],
        [`GIT_CONFIG_VALUE_${first + index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(first + settings.length),
    GIT_ASKPASS: "",
    GIT_HTTP_LOW_SPEED_LIMIT: MIN_BYTES_PER_SECOND,
    GIT_HTTP_LOW_SPEED_TIME: STALL_SECONDS,
    // Git reads this one in lower case only.
    http_proxy: env.http_proxy || env.HTTP_PROXY,
  };
}

/** Runs a git command that reaches `access.url`, with the credentials, proxy and certificates that the API gets. */
export async function runRemote(
  git: Git,
  access: GitAccess,
  env: Environment,
  args: readonly string[],
  options: Parameters<Git["run"]>[1] = {},
): Promise<ProcessResult> {
  const run = (extra: Environment): Promise<ProcessResult> =>
    git.run(args, { ...options, env: { ...remoteEnvironment(access, env), ...extra, ...options.env } });
  const wanted = access.url.startsWith("https:") && !env.GIT_SSL_CAINFO && env.NODE_EXTRA_CA_CERTS;
  // Node itself has warned of a file that it cannot read, and goes on without it.
  const extra = wanted && (await readFile(wanted, "utf8").catch(() => null));
  if (!extra) return run({});
  // Git's setting replaces the usual authorities, where Node's adds to them.
  await using dir = await mkdtempDisposable(join(tmpdir(), "plumbline-ca-"));
  await writeFile(join(dir.path, "ca.pem"), [...rootCertificates, extra].join("\n"));
  return await run({ GIT_SSL_CAINFO: join(dir.path, "ca.pem") });
}

/** The repository's remotes, with the one that pull requests go to first: `upstream` where `origin` is a fork. */
export async function remoteUrls(git: Git): Promise<string[]> {
  const { stdout } = await git.run(["remote", "-v"]);
  const configured = await git.run(["config", "--get-regexp", "^remote\\..*\\.url$"], { allow: [1] });
  // As git would use them, then as written: `insteadOf` may expand a short form, or swap a forge for a local mirror.
  const remotes = [
    ...stdout.matchAll(/^(\S+)\t(.+) \(fetch\)/gm),
    ...configured.stdout.matchAll(/^remote\.(\S+)\.url (.+)$/gm),
  ];
  const rank = ([, name = ""]: RegExpExecArray): number => ["origin", "upstream"].indexOf(name);
  return remotes.sort((a, b) => rank(b) - rank(a)).map(([, , url = ""]) => url);
}
