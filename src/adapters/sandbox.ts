import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { PlumblineError } from "../core/error.ts";
import type { Environment, Host } from "../core/host.ts";
import { type ProcessResult, runProcess } from "./process.ts";

/** Where and how a repository's command runs. */
export interface Confinement {
  /** `none`, `bubblewrap`, or the operator's own command, which is given the words to run. */
  readonly sandbox: string;
  readonly dir: string;
  /** An empty folder to stand in for the operator's home. */
  readonly home: string;
  /** Other folders that it may read. */
  readonly readable: readonly string[];
  /** Already free of credentials. */
  readonly env: Environment;
}

/** The machine's programs and what they need. Nothing else is there: no home, no /var, no /opt and little of /etc. */
const SYSTEM = [
  ..."usr bin sbin lib lib32 lib64 nix/store".split(" ").map((name) => `/${name}`),
  ..."alternatives ca-certificates group hosts ld.so.cache localtime nsswitch.conf os-release passwd pki/ca-trust/extracted pki/tls/certs protocols resolv.conf services ssl/certs ssl/cert.pem ssl/openssl.cnf"
    .split(" ")
    .map((name) => `/etc/${name}`),
];
/** Beside a `bin` or `shims` on PATH. The folder above may be a home, or hold a registry's token. */
const TOOLCHAIN = "lib lib64 libexec include pkg versions version installs go.env VERSION pyvenv.cfg".split(" ");
const PASSED =
  /^(?:PATH|LANG|LC_\w+|TZ|CI|NO_COLOR|PYTHON\w+|VIRTUAL_ENV|JAVA_HOME|GO(?:ROOT|PROXY|FLAGS|SUMDB|TOOLCHAIN)|RUSTUP_HOME|PYENV_(?:ROOT|VERSION)|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|NPM_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY|(?:PIP|UV)_INDEX_URL)$/i;
const MAX_OUTPUT = 32 * 1024 * 1024;

function toolchains({ PATH = "", ...env }: Environment): string[] {
  const bins = PATH.split(delimiter).filter((dir) => isAbsolute(dir) && /^(?:s?bin|shims)$/.test(basename(dir)));
  // A package manager's `bin` often holds only links to where node really is.
  const real = bins.flatMap((bin) => (existsSync(join(bin, "node")) ? dirname(realpathSync(join(bin, "node"))) : []));
  const beside = (bin: string): string[] =>
    [...TOOLCHAIN, ...(existsSync(join(bin, "go")) ? ["src"] : [])].map((name) => join(dirname(bin), name));
  const named = [env.RUSTUP_HOME, env.JAVA_HOME, env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap(
    (path) => path || [],
  );
  const inSystem = (path: string): boolean => SYSTEM.some((top) => `${path}/`.startsWith(`${top}/`));
  return [...new Set([...bins, ...real].flatMap((bin) => [bin, ...beside(bin)])), ...named].filter(
    (path) => isAbsolute(path) && !inSystem(path),
  );
}

function bubblewrap({ dir, home, readable, env }: Confinement, network: boolean): string[] {
  const own = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"];
  const shown = [...SYSTEM, ...toolchains(env), ...readable];
  return [
    ...[
      "--unshare-all",
      ...(network ? ["--share-net"] : []),
      "--die-with-parent",
      "--new-session",
      "--cap-drop",
      "ALL",
    ],
    ...own,
    ...shown.flatMap((path) => ["--ro-bind-try", path, path]),
    ...[dir, home].flatMap((path) => ["--bind", path, path]),
    ...["--chdir", dir, "--"],
  ];
}

/** Runs a shell command line, with its errors in its output. Only bubblewrap itself keeps it from the network. */
export function runConfined(
  command: string,
  place: Confinement,
  {
    network,
    timeoutMs,
    signal,
  }: { readonly network: boolean; readonly timeoutMs: number; readonly signal: AbortSignal },
): Promise<ProcessResult> {
  const { sandbox, dir, home, env } = place;
  const options = { cwd: dir, timeoutMs, signal, maxBytes: MAX_OUTPUT };
  const line = ["-c", `exec 2>&1; ${command}`];
  if (sandbox === "none") return runProcess("/bin/sh", line, { ...options, env });
  if (sandbox !== "bubblewrap") {
    const told = { ...env, PLUMBLINE_CHECKOUT: dir, PLUMBLINE_NETWORK: network ? "1" : "0" };
    return runProcess("/bin/sh", ["-c", `${sandbox} "$@"`, "sandbox", "/bin/sh", ...line], { ...options, env: told });
  }
  const rustup = env.RUSTUP_HOME ?? join(env.HOME ?? "/", ".rustup");
  const passed = {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name))),
    ...(existsSync(rustup) && { RUSTUP_HOME: rustup }),
  };
  return runProcess("bwrap", [...bubblewrap({ ...place, env: passed }, network), "/bin/sh", ...line], {
    ...options,
    env: { ...passed, HOME: home },
  });
}

/** Fails before any work is done: checks in a sandbox that does not start would all pass for checks that fail. */
export async function assertSandbox(place: Confinement, { signal }: Host): Promise<void> {
  if (place.sandbox === "none") return;
  const problem = await runConfined("true", place, { network: false, timeoutMs: 120_000, signal }).then(
    ({ code, stdout, stderr }) =>
      code === 0 ? null : (stderr + stdout).trim().slice(-500) || `it exited with ${code}`,
    (error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof PlumblineError) return "bwrap is not installed";
      throw error;
    },
  );
  if (problem === null) return;
  throw new PlumblineError(
    `The sandbox for the checks does not start: ${problem}`,
    "Install bubblewrap and allow it user namespaces, or name another sandbox with --sandbox. See docs/fix.md.",
  );
}
