#!/usr/bin/env bash
# Pinned, because its flags change often.
version=0.177.4
if ! grep -qs "\"version\": \"$version\"" .tools/codex/node_modules/@openai/codex/package.json; then
  mkdir -p .tools/codex
  npm install --prefix .tools/codex --no-audit --no-fund --loglevel=error "@openai/codex@$version"
fi
ln -sf ../codex/node_modules/.bin/codex .tools/bin/codex
