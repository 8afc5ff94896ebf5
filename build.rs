//! Links release builds with code-layout.ld, which keeps an idle daemon's memory small.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=code-layout.ld");
    let setting = |name| var(name).unwrap_or_default();
    let is_elf = matches!(setting("CARGO_CFG_TARGET_OS").as_str(), "android" | "linux");
    // mold and gold cannot read the script.
    let linker_is_chosen = setting("CARGO_ENCODED_RUSTFLAGS").contains("fuse-ld");
    if setting("PROFILE") == "release" && is_elf && !linker_is_chosen {
        println!("cargo::rustc-link-arg-bins=-T{}/code-layout.ld", setting("CARGO_MANIFEST_DIR"));
    }
}
