import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";

const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };

export const git = (cwd, ...args) =>
  execFileSync("git", args, { cwd, env: ENV, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 }).trimEnd();

/** Answers git's smart HTTP for the bare repository in `dir`. `rest` is the path and query that follow its name. */
export async function serveGit(dir, rest, { method, headers, bytes }) {
  const [path, query = ""] = rest.split("?");
  const env = {
    ...ENV,
    GIT_PROJECT_ROOT: dir,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "checked",
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers["content-type"],
    CONTENT_LENGTH: String(bytes.length),
    HTTP_CONTENT_ENCODING: headers["content-encoding"],
    HTTP_GIT_PROTOCOL: headers["git-protocol"],
  };
  const running = promisify(execFile)("git", ["http-backend"], { env, encoding: "buffer", maxBuffer: 1 << 28 });
  running.child.stdin.on("error", () => {}).end(bytes);
  const { stdout } = await running.catch((error) => error);
  const end = stdout.indexOf("\r\n\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(
    stdout
      .subarray(0, end)
      .toString()
      .split("\r\n")
      .map((line) => line.split(": ")),
  );
  return { status: Number.parseInt(Status, 10), headers: fields, body: stdout.subarray(end + 4) };
}

/**
 * A file's lines in the diff that a forge shows, or null if it is not there. `old` and `new` are the counters at each
 * line, which run on through the lines that a side lacks.
 */
export function shownDiff(dir, base, head, path) {
  const fields = git(dir, "diff", "-z", "-M", "--name-status", `${base}...${head}`).split("\0");
  while (fields.length > 1) {
    const paths = fields.splice(0, fields.shift().startsWith("R") ? 2 : 1);
    if (paths.at(-1) !== path) continue;
    const lines = [];
    let at = null;
    for (const text of git(dir, "--literal-pathspecs", "diff", "-M", `${base}...${head}`, "--", ...paths).split("\n")) {
      const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (header) at = { hunk: lines.length, old: Number(header[1]), new: Number(header[2]) };
      if (header || !at || text[0] === "\\") continue;
      lines.push({ ...at, sign: text[0] });
      if (text[0] !== "+") at.old++;
      if (text[0] !== "-") at.new++;
    }
    return { oldPath: paths[0], lines };
  }
  return null;
}
