//! Notices that Termux has been uninstalled. Android ends Termux's own processes then, but not the worker.

use std::path::{Path, PathBuf};

use super::folder::Removals;
use crate::exec::{Child, Command, UIDS_PER_USER, local};
use crate::state::Paths;

/// Never returns while Termux is installed, or if that cannot be told.
pub(super) async fn uninstalled(daemon_uid: u32, paths: &Paths) {
    let user = daemon_uid / UIDS_PER_USER;
    let mut folder = apk_folder(user, paths).await.flatten();
    while let Some(watched) = folder {
        // An update removes the old APK too.
        Removals::watch(&watched).first().await;
        folder = match apk_folder(user, paths).await {
            Some(None) => return,
            listed => listed.flatten(),
        };
    }
    std::future::pending().await
}

/// `None` if `pm` fails, and `Some(None)` if it lists apps but not Termux.
async fn apk_folder(user: u32, paths: &Paths) -> Option<Option<PathBuf>> {
    let command = Command::system("pm").args(["list", "packages", "-f", "--user"]).arg(user);
    let output = Child::from(local::spawn(&command, paths, ()).ok()?).output(&command).await.ok()?;
    let listing = output.text();
    let apk = listing.lines().find_map(|line| line.trim().strip_prefix("package:")?.strip_suffix("=com.termux"));
    let is_listing = output.code == Some(0) && listing.contains("package:");
    is_listing.then(|| apk.and_then(|apk| Path::new(apk).parent()).map(Path::to_owned))
}
