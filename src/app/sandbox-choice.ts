import { resolve } from "node:path";
import { targetBranchOf } from "../adapters/git/bases.ts";
import { LOCATION_VARIABLES } from "../adapters/git/command.ts";
import type { Confinement } from "../adapters/sandbox.ts";
import { withoutCredentials } from "../checks/secrets/environment.ts";
import type { Environment, Host } from "../core/host.ts";
import type { Subject } from "../core/snapshot.ts";
import type { ReviewOptions } from "./review-options.ts";

export function isPullRequest({ change }: Subject, env: Environment): boolean {
  return change.pullRequest !== null || targetBranchOf(env) !== null;
}

/** No credential, and nothing that leads git or a script back to the user's repository or to the CI job. */
function checkoutEnvironment(env: Environment): Environment {
  const leadsBack = (name: string): boolean =>
    LOCATION_VARIABLES.includes(name) ||
    /^(?:(?:OLD)?PWD|INIT_CWD|npm_(?:config_local_prefix|package_\w+|lifecycle_\w+)|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY))$/.test(
      name,
    );
  return Object.fromEntries(Object.entries(withoutCredentials(env)).filter(([name]) => !leadsBack(name)));
}

/** How a command runs that someone else's code may steer. The operator's choice of sandbox wins. */
export function confinementFor(
  untrusted: boolean,
  { sandbox, sandboxRead = [] }: Pick<ReviewOptions, "sandbox" | "sandboxRead">,
  host: Host,
): Omit<Confinement, "dir"> {
  return {
    sandbox: sandbox ?? (untrusted ? "bubblewrap" : "none"),
    readable: sandboxRead.map((path) => resolve(host.cwd, path)),
    env: checkoutEnvironment(host.env),
  };
}
