// PLUMBLINE_ENV_FILE=/etc/plumbline/env pm2 start deploy/ecosystem.config.cjs
const { join, resolve } = require("node:path");

const { PLUMBLINE_ENV_FILE } = process.env;
if (!PLUMBLINE_ENV_FILE) throw new Error("Name the service's settings file in PLUMBLINE_ENV_FILE.");

module.exports = {
  apps: [
    {
      name: "plumbline",
      script: join(__dirname, "../dist/cli.js"),
      // The service reads the file itself, so that PM2's saved process list holds no token.
      args: ["serve", "--env-file", resolve(PLUMBLINE_ENV_FILE)],
      // Only the service is signalled: its git commands and agents have to outlast the drain.
      treekill: false,
      // Longer than --drain.
      kill_timeout: 45_000,
      exp_backoff_restart_delay: 500,
    },
  ],
};
