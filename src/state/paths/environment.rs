//! The variables without which `app_process` starts no VM, and so rish, the bridge, uiautomator and Termux's `am` fail.
//! An MCP client that filters its servers' environment drops them, but has them itself.

use std::collections::BTreeMap;
use std::fs;

/// As Termux hands them on (AndroidShellEnvironment.java).
const VARIABLES: [&str; 11] = [
    "ANDROID_ART_ROOT",
    "ANDROID_ASSETS",
    "ANDROID_DATA",
    "ANDROID_I18N_ROOT",
    "ANDROID_ROOT",
    "ANDROID_RUNTIME_ROOT",
    "ANDROID_STORAGE",
    "ANDROID_TZDATA_ROOT",
    "BOOTCLASSPATH",
    "DEX2OATBOOTCLASSPATH",
    "EXTERNAL_STORAGE",
];
const ANCESTOR_LIMIT: usize = 32;

/// Those that this process lacks, from its nearest ancestor that has a class path.
pub fn recover() -> BTreeMap<String, String> {
    let lacks = |name: &str| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if !lacks("BOOTCLASSPATH") {
        return BTreeMap::new();
    }
    let ancestors = std::iter::successors(parent("self"), |process| parent(process)).take(ANCESTOR_LIMIT);
    let found = ancestors.map(|process| variables(&process)).find(|its| its.contains_key("BOOTCLASSPATH"));
    found.into_iter().flatten().filter(|(name, _)| lacks(name)).collect()
}

fn parent(process: &str) -> Option<String> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    String::from_utf8_lossy(&status).lines().find_map(|line| Some(line.strip_prefix("PPid:")?.trim().to_owned()))
}

/// Empty for another user's process, which cannot be read.
fn variables(process: &str) -> BTreeMap<String, String> {
    let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    let environment = String::from_utf8_lossy(&environment);
    let pairs = environment.split('\0').filter_map(|entry| entry.split_once('='));
    pairs.filter(|(name, _)| VARIABLES.contains(name)).map(|(name, value)| (name.into(), value.into())).collect()
}
