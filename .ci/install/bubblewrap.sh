# The sandbox in which a pull request's checks run.
[ -x .tools/bubblewrap/bin/bwrap ] || micromamba create -q -y -p "$PWD/.tools/bubblewrap" -c conda-forge bubblewrap
ln -sf ../bubblewrap/bin/bwrap .tools/bin/bwrap
