# shellcheck shell=bash
# Counts a shell test's checks, and ends it at the first that fails.
passed=0

# expect TEXT WHAT, with the output on stdin.
expect() {
  local output
  output=$(cat)
  [[ $output == *"$1"* ]] || { printf 'failed: %s\nno "%s" in: %s\n' "$2" "$1" "$output" >&2; exit 1; }
  passed=$((passed + 1))
}
