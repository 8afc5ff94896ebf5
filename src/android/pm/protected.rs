//! The apps that the daemon lives in or gets its rights from. Whoever controls one of them has a shell.

/// Each stands for the names below it too: Termux's plug-ins, and the permissions that these apps define.
const PROTECTED: [&str; 12] = [
    "com.termux",
    "moe.shizuku",
    "com.android.shell",
    "com.topjohnwu.magisk",
    "io.github.huskydg.magisk",
    "io.github.vvb2060.magisk",
    "me.weishu.kernelsu",
    "com.rifsxd.ksunext",
    "com.sukisu.ultra",
    "me.bmax.apatch",
    "eu.chainfire.supersu",
    "com.koushikdutta.superuser",
];

/// Whether a package, a shared user or a permission is Termux's, Shizuku's or a root manager's.
pub fn is_protected(name: &str) -> bool {
    PROTECTED.iter().any(|root| name.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}
