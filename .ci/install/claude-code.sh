#!/usr/bin/env bash
# Pinned, because its flags change often.
version=2.1.359
if ! grep -qs "\"version\": \"$version\"" .tools/claude-code/node_modules/@anthropic-ai/claude-code/package.json; then
  mkdir -p .tools/claude-code
  # Its postinstall script puts the native program in place.
  npm install --prefix .tools/claude-code --ignore-scripts=false --no-audit --no-fund --loglevel=error \
    "@anthropic-ai/claude-code@$version"
fi
mkdir -p .tools/bin
ln -sf ../claude-code/node_modules/.bin/claude .tools/bin/claude
