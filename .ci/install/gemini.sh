#!/usr/bin/env bash
# Pinned, because its flags change often.
version=0.72.0
if ! grep -qs "\"version\": \"$version\"" .tools/gemini/node_modules/@google/gemini-cli/package.json; then
  mkdir -p .tools/gemini
  npm install --prefix .tools/gemini --no-audit --no-fund --loglevel=error "@google/gemini-cli@$version"
fi
ln -sf ../gemini/node_modules/.bin/gemini .tools/bin/gemini
