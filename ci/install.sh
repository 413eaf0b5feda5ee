#!/bin/sh
# Builds the copy of Plumbline that this script is in. It runs in that copy, so that npm reads no settings of the
# reviewed repository, and runs no package's install script, since the job holds tokens.
set -eu
cd "$(dirname "$0")/.."
node scripts/prepare.mjs --no-types

# Claude Code is installed only for those who name it, and is the one package that needs its install script.
if [ "${PLUMBLINE_MODEL:-}" = claude-code ] && ! command -v claude >/dev/null; then
  npm install --prefix .tools/claude --no-audit --no-fund --loglevel=error @anthropic-ai/claude-code@2.1.359
fi
