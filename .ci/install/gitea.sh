# A real Gitea server, for the forge tests.
[ -x .tools/gitea/bin/gitea ] || micromamba create -q -y -p "$PWD/.tools/gitea" -c conda-forge 'gitea=1.25'
ln -sf ../gitea/bin/gitea .tools/bin/gitea
