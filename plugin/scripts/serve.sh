#!/bin/sh
# Starts the installed command. It is never fetched, because the npm package named plumbline is another project.
if ! command -v plumbline >/dev/null 2>&1; then
  echo "The plumbline command is not on PATH. Install Plumbline as its README says, then restart Claude Code." >&2
  exit 2
fi

[ "${PLUMBLINE_MCP_ALLOW_WRITE:-}" = 1 ] && exec plumbline mcp --allow-write
exec plumbline mcp
