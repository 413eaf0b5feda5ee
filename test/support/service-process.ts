import { spawn } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { CLI } from "./cli.ts";

export const WEBHOOK_SECRET = ["only", "for", "tests", "0123456789"].join("-");

/** Starts `plumbline serve` on a free loopback port. `started` resolves to its URL, and `logs` fills as it runs. */
export function spawnService({ env, args = [], dataDir, cli = CLI, detached = false }) {
  const child = spawn(process.execPath, [cli, "serve", "--port", "0", "--data-dir", dataDir, ...args], {
    cwd: dataDir,
    detached,
    env: { PLUMBLINE_WEBHOOK_SECRET: WEBHOOK_SECRET, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const logs = [];
  const exited = once(child, "close").then(([code]) => code);
  const started = new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      logs.push(line.startsWith("{") ? JSON.parse(line) : { msg: line });
      if (logs.at(-1).msg === "Started") resolve(logs.at(-1).url);
    });
    exited.then((code) => reject(new Error(`Exited with ${code}: ${logs.map(({ msg }) => msg).join("\n")}`)));
  });
  return {
    child,
    logs,
    started,
    exited,
    logged: (msg) => logs.filter((entry) => entry.msg === msg),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

/** A delivery as the forge sends it. */
export function delivery(forge, event, payload, { secret = WEBHOOK_SECRET, id = randomUUID() } = {}) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const signature = createHmac("sha256", secret).update(body).digest("hex");
  const github = { "x-github-event": event, "x-github-delivery": id, "x-hub-signature-256": `sha256=${signature}` };
  const headers = {
    github,
    gitea: { ...github, "x-gitea-event": event, "x-gitea-delivery": id, "x-gitea-signature": signature },
    gitlab: { "x-gitlab-event": event, "idempotency-key": id, "x-gitlab-token": secret },
  }[forge];
  return { method: "POST", headers: { "content-type": "application/json", ...headers }, body };
}

/** The delivery for a push to a pull request. */
export function pushed({ forge, repository, number }, head = null, options = {}) {
  if (forge === "gitlab") {
    const object_attributes = { iid: number, action: "update", oldrev: "0".repeat(40), last_commit: { id: head } };
    return delivery(
      forge,
      "Merge Request Hook",
      { project: { path_with_namespace: repository }, object_attributes },
      options,
    );
  }
  const pull_request = { number, title: "Change the cart", body: options.description, head: { sha: head } };
  const action = forge === "gitea" ? "synchronized" : "synchronize";
  return delivery(forge, "pull_request", { action, repository: { full_name: repository }, pull_request }, options);
}

/** The delivery for a comment on a pull request. */
export function commented({ forge, repository, number }, body) {
  if (forge === "gitlab") {
    const payload = { project: { path_with_namespace: repository }, merge_request: { iid: number } };
    return delivery(forge, "Note Hook", { ...payload, object_attributes: { note: body } });
  }
  const payload = { action: "created", repository: { full_name: repository }, comment: { body } };
  return delivery(forge, "issue_comment", { ...payload, issue: { number, pull_request: {} } });
}
