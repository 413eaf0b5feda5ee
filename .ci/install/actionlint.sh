# actionlint checks the workflows that `init` writes, and hands their shell steps to shellcheck.
[ -x .tools/actionlint/bin/actionlint ] || micromamba create -q -y -p "$PWD/.tools/actionlint" -c conda-forge actionlint shellcheck
ln -sf ../actionlint/bin/actionlint .tools/bin/actionlint
