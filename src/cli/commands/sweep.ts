import type { Define } from "../program.ts";
import { addWorkFlags, serviceProcess, type WorkFlags, workSettingsOf } from "../service-flags.ts";

const HELP = `
Exit codes: 0 done, 2 could not run, 3 something was left for the next sweep.
A repository's first sweep takes only pull requests updated within a day.

Examples:
  plumbline sweep --env-file /etc/plumbline/env
  plumbline sweep --repos acme/shop --model ollama/qwen3:8b`;

export const define: Define = (command, terminal) => {
  addWorkFlags(command)
    .description("Review and post on every open pull request that has changed, once")
    .addHelpText("after", HELP)
    .action(async () => {
      const { host, controls } = serviceProcess(command, terminal);
      const settings = await workSettingsOf(command.opts<WorkFlags>(), host);
      const { sweepOnce } = await import("../../service/sweep-once.ts");
      const { repositories, queued, unread, reviews, unfinished, handedOver } = await sweepOnce(
        settings,
        host,
        controls,
      );
      const work = handedOver
        ? "The running service takes them."
        : `Reviews posted: ${reviews}. Unfinished: ${unfinished}.`;
      terminal.print(
        `Repositories swept: ${repositories}. Unreadable: ${unread}. Pull requests queued: ${queued}. ${work}\n`,
      );
      if (unread > 0 && repositories === 0) terminal.exit(2);
      else if (unread + unfinished > 0 || controls.drain.aborted) terminal.exit(3);
    });
};
