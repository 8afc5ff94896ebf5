#!/bin/sh
# Runs this machine's build. A bundle's manifest can choose by system, but not by processor.
set -eu
processor=$(uname -m | sed s/arm64/aarch64/)
case $(uname -s) in
  Darwin) program=${0%/*}/android-mcpd-$processor-apple-darwin ;;
  *) program=${0%/*}/android-mcpd-$processor-unknown-linux-gnu ;;
esac
# An app may unpack the bundle without its files' modes.
[ -x "$program" ] || chmod +x "$program"
exec "$program" "$@"
