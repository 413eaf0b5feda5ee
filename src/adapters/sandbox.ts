import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { PlumblineError } from "../core/error.ts";
import type { Environment } from "../core/host.ts";
import { type ProcessResult, runProcess } from "./process.ts";

/** Where and how a repository's command runs. */
export interface Confinement {
  /** `none`, `bubblewrap`, or the operator's own command, which is given the words to run. */
  readonly sandbox: string;
  readonly dir: string;
  /** A folder to stand in for the operator's home, for commands that build on each other. Otherwise it starts empty. */
  readonly home?: string;
  /** Other folders that it may read. */
  readonly readable: readonly string[];
  /** Already free of credentials. */
  readonly env: Environment;
  /** Variables of `env` that bubblewrap passes on besides the toolchains'. */
  readonly passed?: readonly string[];
}

interface Run {
  readonly network: boolean;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** The command line's `"$@"`. */
  readonly args?: readonly string[];
  readonly input?: string;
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
const LINKED = ["node", "python3", "go", "java", "ruby"];
const PASSED =
  /^(?:PATH|LANG|LC_\w+|TZ|CI|NO_COLOR|PYTHON\w+|VIRTUAL_ENV|GO(?:ROOT|PROXY|FLAGS|SUMDB|TOOLCHAIN)|PYENV_(?:ROOT|VERSION)|(?:HTTPS?|NO)_PROXY|NPM_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY|(?:PIP|UV)_INDEX_URL|UV_(?:DEFAULT_INDEX|NO_SYNC))$/i;
/** These name files or folders, which are shown too. */
const LOCATIONS = "RUSTUP_HOME JAVA_HOME NODE_EXTRA_CA_CERTS SSL_CERT_FILE PIP_CERT REQUESTS_CA_BUNDLE".split(" ");
const SHELL = process.platform === "win32" ? "sh" : "/bin/sh";

function toolchains({ PATH = "", ...env }: Environment): string[] {
  const bins = PATH.split(delimiter).filter((dir) => isAbsolute(dir) && /^(?:s?bin|shims)$/.test(basename(dir)));
  // A package manager's `bin` often holds only links to where a toolchain really is.
  const programs = bins.flatMap((bin) => LINKED.map((name) => join(bin, name))).filter((path) => existsSync(path));
  const real = programs.map((path) => dirname(realpathSync(path))).filter((bin) => basename(bin) === "bin");
  const beside = (bin: string): string[] =>
    [...TOOLCHAIN, ...(existsSync(join(bin, "go")) ? ["src"] : [])].map((name) => join(dirname(bin), name));
  const named = LOCATIONS.flatMap((name) => env[name] || []);
  const inSystem = (path: string): boolean => SYSTEM.some((top) => `${path}/`.startsWith(`${top}/`));
  return [...new Set([...bins, ...real].flatMap((bin) => [bin, ...beside(bin)])), ...named].filter(
    (path) => isAbsolute(path) && !inSystem(path),
  );
}

function bubblewrap({ dir, home, readable, env }: Confinement, network: boolean): string[] {
  const isolation = ["--unshare-all", ...(network ? ["--share-net"] : []), "--die-with-parent", "--new-session"];
  const show = (paths: readonly string[]): string[] => paths.flatMap((path) => ["--ro-bind-try", path, path]);
  return [
    ...[...isolation, "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...show(SYSTEM),
    // An empty home keeps its path, so that a program finds the folders of it that the operator shows.
    ...(home || !env.HOME ? [] : ["--dir", env.HOME]),
    ...show([...toolchains(env), ...readable]),
    ...[dir, ...(home ? [home] : [])].flatMap((path) => ["--bind", path, path]),
    ...["--chdir", dir, "--"],
  ];
}

/** Runs a shell command line. Only bubblewrap itself keeps it from the network. */
export function runConfined(command: string, place: Confinement, run: Run): Promise<ProcessResult> {
  const { sandbox, dir, home, env } = place;
  const { network, args = [], ...limits } = run;
  const options = { ...limits, cwd: dir };
  const line = ["-c", command, ...(args.length > 0 ? ["sh", ...args] : [])];
  if (sandbox === "none") return runProcess(SHELL, line, { ...options, env });
  if (sandbox !== "bubblewrap") {
    const told = { ...env, PLUMBLINE_CHECKOUT: dir, PLUMBLINE_NETWORK: network ? "1" : "0" };
    return runProcess(SHELL, ["-c", `${sandbox} "$@"`, "sandbox", "/bin/sh", ...line], { ...options, env: told });
  }
  const rustup = env.RUSTUP_HOME ?? join(env.HOME ?? "/", ".rustup");
  const named = [...LOCATIONS, ...(place.passed ?? [])];
  const passed = {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name) || named.includes(name))),
    ...(existsSync(rustup) && { RUSTUP_HOME: rustup }),
    HOME: home ?? env.HOME,
  };
  const words = [...bubblewrap({ ...place, env: passed }, network), "/bin/sh", ...line];
  return runProcess("bwrap", words, { ...options, env: passed });
}

/** Fails before any work is done: checks in a sandbox that does not start would all pass for checks that fail. */
export async function assertSandbox(place: Confinement, signal: AbortSignal): Promise<void> {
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
    `The sandbox does not start: ${problem}`,
    "Install bubblewrap and allow it user namespaces, or name another sandbox with --sandbox; `--sandbox none` is for code that you trust. See docs/security.md.",
  );
}
