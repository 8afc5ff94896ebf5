# shellcheck shell=sh
# On the phone, as the shell user: installs the binary on stdin, whose SHA-256 is $1, starts it with the
# other arguments, and prints its token.
set -e
umask 077
HOME=${ANDROID_DATA:-/data}/local/tmp/android-mcpd-pushed
TMPDIR=$HOME
export HOME TMPDIR
unset XDG_CONFIG_HOME
mkdir -p "$HOME"
cd "$HOME"

cat >incoming
[ "$(sha256sum <incoming | cut -d ' ' -f 1)" = "$1" ] || { echo "the binary arrived damaged" >&2; exit 1; }
shift
chmod 700 incoming
./incoming --version >/dev/null || { echo "the binary is not for this phone" >&2; exit 1; }

# A pid may have gone to another program since it was written down.
is_ours() { case $(readlink "/proc/$1/exe") in "$(pwd -P)"/android-mcpd*) true ;; *) false ;; esac; }
old=$(cat pid 2>/dev/null) || true
if is_ours "$old"; then kill "$old"; fi
while is_ours "$old"; do sleep 0.1; done

mv incoming android-mcpd
: >log
# shellcheck disable=SC2016
setsid sh -c 'echo $$ >pid; exec ./android-mcpd "$@"' sh "$@" </dev/null >log 2>&1 &
until grep -q ' serves ' log; do
    if grep -qE '^(android-mcpd|error): ' log; then cat log >&2; exit 1; fi
    sleep 0.1
done
./android-mcpd token show
