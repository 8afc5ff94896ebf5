# The steps of .ci/run: each is a function named step_NAME.
# shellcheck shell=bash disable=SC2034,SC2154

host_steps=(lint dependencies test interop packaging users adb device mksh console outlines tokens stress)
cross_steps=(android install qemu windows macos)

debian_packages=(
  clang llvm gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static
  chromium curl iproute2 jq mksh runit shellcheck toybox
)

# One compiler for every step, so that they share build scripts and procedural macros.
use_rust() {
  use_rust_for "${cross_targets[@]}"
  export CARGO_INCREMENTAL=0 RUSTC_WORKSPACE_WRAPPER=$root/.ci/clippy-rustc
  rustc --version
}

step_packages() {
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update
  apt-get -qq install --no-install-recommends -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-unsafe-io \
    "${debian_packages[@]}" >/dev/null
  scripts/with-adbd true
}

step_downloads() {
  scripts/lint install
  tests/interop/run install
  tests/console/run install
  tests/packaging/run install
  python_env tokens benches/tokens-requirements.txt
}

step_jars() {
  scripts/test-bridge install
}

step_build() {
  cargo build --locked --workspace --all-targets --quiet
}

step_lint() {
  scripts/lint
}

# aws-lc-sys needs C headers, which a build without the NDK lacks; the platform verifier panics outside an Android app.
step_dependencies() {
  local tree
  tree=$(cargo tree --locked --workspace --target all --prefix none)
  if grep -E '^(aws-lc-sys|rustls-platform-verifier|openssl-sys) ' <<<"$tree"; then
    die "these crates do not work in the Android build. Turn off the default features that bring them in."
  fi
}

step_test() {
  scripts/test --quiet
}

step_interop() {
  tests/interop/run
}

step_packaging() {
  tests/packaging/run
}

step_users() {
  scripts/two-users
}

step_adb() {
  scripts/with-adbd tests/interop/run -m adb
  scripts/with-adbd tests/real-adb-wireless "$target_dir"/debug/{android-mcpd,simulated-phone}
  scripts/with-adbd tests/real-adb "$target_dir"/debug/{android-mcpd,simulated-phone}
}

step_device() {
  tests/device-script "$target_dir"/debug/{android-mcpd,simulated-phone}
}

# Every script that runs on a phone: the launchers', the push, the bridge's installation and the stock dump.
step_mksh() {
  scripts/with-android-shell cargo test --locked --workspace --quiet --test daemon -- \
    launchers:: connect:: doctor::it_tries_both_routes
  scripts/with-android-shell scripts/with-adbd tests/real-adb "$target_dir"/debug/{android-mcpd,simulated-phone}
}

step_console() {
  tests/console/run
}

binaries=(--daemon "$target_dir/debug/android-mcpd" --phone "$target_dir/debug/simulated-phone")

step_outlines() {
  local captures=()
  [ ! -d ../shared/corpus/ui ] || captures=(--screens ../shared/corpus/ui)
  python3 tests/outline/check.py "${binaries[@]}" "${captures[@]}"
}

step_tokens() {
  python_env tokens benches/tokens-requirements.txt
  "$cache/tokens/bin/python" benches/tokens.py "${binaries[@]}" --tools-only
}

step_stress() {
  tests/stress/run --quick "${binaries[@]}"
}

step_bridge() {
  scripts/test-bridge
}

# Cargo locks a target folder while it builds, so the cross builds get their own, seeded with the host's macros.
cross_dir=$target_dir/cross
share_host_artefacts() {
  mkdir -p "$cross_dir/debug"
  cp -au "$target_dir"/debug/{.fingerprint,build,deps} "$cross_dir/debug"
}

# unoptimised CRATE...: the Cargo options that take back what Cargo.toml optimises for the tests' sake.
unoptimised() {
  printf -- '--config=profile.dev.package.%s.opt-level=0\n' "$@"
}

# The build that users get: optimisation decides which of libc's names the binary imports.
step_android() {
  CARGO_TARGET_DIR=$cross_dir scripts/build-android -- --quiet
}

step_install() {
  CARGO_TARGET_DIR=$cross_dir tests/install/run "$cross_dir/aarch64-linux-android/release/android-mcpd" "$target_dir/debug/android-mcpd"
}

# Android's C library is in no package, so the NEON code runs on Debian's.
# Starting processes is left to the host's run: under qemu, posix_spawn cannot report a missing program.
step_qemu() {
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64-static -L /usr/aarch64-linux-gnu"
  cargo test --locked --lib --quiet --target aarch64-unknown-linux-gnu --target-dir "$cross_dir" \
    "$(unoptimised simulated-phone)" -- --skip exec::
}

# ring's build script would compile C against that system's headers. A check links nothing, so it is skipped:
# Cargo does that for a script whose `links` name has settings.
check_for() {
  local links
  links=$(cargo pkgid ring | sed 's/.*@/ring_core_/; s/\./_/g; s/$/_/')
  cargo check --locked --quiet --target "$1" --target-dir "$cross_dir" --config "target.$1.$links.rustc-cfg=[]"
}

step_windows() {
  check_for x86_64-pc-windows-msvc
}

step_macos() {
  check_for aarch64-apple-darwin
}
