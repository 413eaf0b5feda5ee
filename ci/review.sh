#!/bin/sh
# Usage: review.sh REPORT CACHE_DIR [REVIEW FLAGS]
# Reviews the job's pull request (or PLUMBLINE_PR), and posts whenever there is a report: a blocking finding (exit 1)
# and a partial review (exit 3) are what the team most needs to see. The exit code is that of `post`, which alone
# knows what has been dismissed.
set -u
root=$(cd "$(dirname "$0")/.." && pwd)
report=$1
cache=$2
shift 2
PATH="$PATH:$root/.tools/claude/node_modules/.bin"

plumbline() {
  node "$root/dist/cli.js" "$@" --cache-dir "$cache" --pr ${PLUMBLINE_PR:+"$PLUMBLINE_PR"}
}

# A report left by an earlier job on this runner must not be taken for this one's.
rm -f "$report"
mkdir -p "$(dirname "$report")"
plumbline review --format json --output "$report" "$@"
reviewed=$?
[ -s "$report" ] || exit "$reviewed"

partial=
for flag in "$@"; do
  [ "$flag" != --allow-partial ] || partial=$flag
done
plumbline post "$report" --exit-code ${partial:+"$partial"} ${PLUMBLINE_INSTANCE:+--instance "$PLUMBLINE_INSTANCE"} || exit
[ "$reviewed" -ne 2 ] || exit 2
