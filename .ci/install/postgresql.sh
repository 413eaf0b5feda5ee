# A real PostgreSQL server, for the service's store and queue. The tests start it on a free loopback port.
[ -x .tools/postgresql/bin/postgres ] || micromamba create -q -y -p "$PWD/.tools/postgresql" -c conda-forge postgresql
ln -sf ../postgresql/bin/postgres ../postgresql/bin/initdb .tools/bin/
