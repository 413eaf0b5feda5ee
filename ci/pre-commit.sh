#!/bin/sh
# The hook that pre-commit runs, from its own clone of Plumbline, which is built on first use. pre-commit's `node`
# language is no use here: under its `npm install -g`, npm leaves out the packages that the build needs.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
if [ ! -f "$root/dist/cli.js" ]; then
  echo "Building Plumbline, once for this version" >&2
  PLUMBLINE_MODEL='' sh "$root/ci/install.sh" >&2
  (cd "$root" && npm prune --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error) >&2
fi
# A model that cannot be reached is reported, but keeps nobody from committing.
exec node "$root/dist/cli.js" review --staged --allow-partial "$@"
