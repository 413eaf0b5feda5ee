# A real browser, for the dashboard's tests.
if ! command -v chromium >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core
fi
[ -x .tools/bin/chromium ] || ln -sf "$(command -v chromium)" .tools/bin/chromium
