#!/usr/bin/env bash
# The real linters behind the presets.
mkdir -p .tools/bin

[ -x .tools/linters/bin/pylint ] || micromamba create -q -y -p "$PWD/.tools/linters" -c conda-forge ruff pylint
ln -sf ../linters/bin/ruff ../linters/bin/pylint .tools/bin/

[ -x .tools/eslint/node_modules/.bin/eslint ] || npm install --prefix .tools/eslint --loglevel=error eslint
ln -sf ../eslint/node_modules/.bin/eslint .tools/bin/

if ! command -v go >/dev/null; then
  [ -x .tools/go/bin/go ] || micromamba create -q -y -p "$PWD/.tools/go" -c conda-forge go-nocgo
  ln -sf ../go/bin/go .tools/bin/
fi

if ! command -v checkstyle >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends checkstyle
fi
