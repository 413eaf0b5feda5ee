import { InvalidArgumentError } from "commander";
import { DEFAULTS, ROLES, type ServeSettings } from "../../service/settings.ts";
import type { Define } from "../program.ts";
import { addWorkFlags, serviceProcess, type WorkFlags, workSettingsOf } from "../service-flags.ts";
import { duration, oneOf } from "../values.ts";

interface Flags extends WorkFlags, Partial<Pick<ServeSettings, "role" | "host" | "port">> {
  readonly debounce?: number;
  readonly sweepEvery?: number | "never";
  readonly drain?: number;
}

const HELP = `
Needs PLUMBLINE_WEBHOOK_SECRET and a forge's token. PLUMBLINE_DATABASE_URL selects PostgreSQL,
and PLUMBLINE_DASHBOARD_TOKEN turns the dashboard on.

Examples:
  plumbline serve --env-file /etc/plumbline/env
  plumbline serve --host 0.0.0.0 --repos 'acme/*' --fix-repos acme/shop
  plumbline serve --role worker --sweep-every 1m     No webhooks, and so no public address`;

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any that is free.");
}

function interval(text: string): number | "never" {
  return text.toLowerCase() === "never" ? "never" : duration(text);
}

export const define: Define = (command, terminal) => {
  const { port, debounceMs, sweepMs, drainMs } = DEFAULTS;
  addWorkFlags(command)
    .description("Review pull requests as a forge's webhooks announce them")
    .option("--port <port>", `to listen on (default: ${port}; a worker has none)`, portNumber)
    .option("--host <address>", `to listen on (default: ${DEFAULTS.host})`)
    .option("--role <role>", "all, intake (webhooks only) or worker (jobs and sweeps only)", oneOf(ROLES))
    .option("--debounce <time>", `wait for further pushes (default: ${debounceMs / 1000}s)`, duration)
    .option(
      "--sweep-every <time>",
      `catch up on open pull requests, or never (default: ${sweepMs / 60_000}m)`,
      interval,
    )
    .option("--drain <time>", `how long runs may go on after SIGTERM (default: ${drainMs / 1000}s)`, duration)
    .addHelpText("after", HELP)
    .action(async () => {
      const { host, controls } = serviceProcess(command, terminal);
      const flags = command.opts<Flags>();
      const { role = "all", sweepEvery = sweepMs } = flags;
      const settings = {
        ...(await workSettingsOf(flags, host)),
        role,
        host: flags.host ?? DEFAULTS.host,
        port: flags.port ?? (role === "worker" ? null : port),
        webhookSecret: host.env.PLUMBLINE_WEBHOOK_SECRET?.trim() ?? "",
        dashboardToken: host.env.PLUMBLINE_DASHBOARD_TOKEN?.trim() ?? "",
        debounceMs: flags.debounce ?? debounceMs,
        sweepMs: sweepEvery === "never" ? null : sweepEvery,
        drainMs: flags.drain ?? drainMs,
      };
      await (await import("../../service/serve.ts")).serve(settings, host, controls);
    });
};
