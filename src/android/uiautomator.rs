//! `uiautomator dump`. Only one can run at a time, and none while the bridge does.

use std::time::Duration;

use crate::error::{Kind, Result, bail};
use crate::exec::{Command, Exec};
use crate::screen::MAX_BYTES;
use crate::text::{quoted, shorten};

/// It waits up to 10 s for the screen to rest, after starting a VM.
const TIMEOUT: Duration = Duration::from_secs(20);

/// It cannot be relied on to write to a pipe. The file is kept from other apps, and is removed first because a
/// failed dump leaves the last one's in place. Before Android 11, `--windows` is ignored.
///
/// On leaving, it locks a locked rotation to the one on display, which an app may have forced
/// (UiAutomationConnection.java, `restoreRotationStateLocked`). So the setting is put back.
const SCRIPT: &str = r#"umask 077; rm -f "$1" || exit
rotation() { settings --user current "$1" system user_rotation $2 2>/dev/null; }
before=$(rotation get); uiautomator dump --windows "$1" >&2; ended=$?
case $before in [0-3]) [ "$(rotation get)" = "$before" ] || rotation put "$before" >/dev/null;; esac
[ -f "$1" ] && cat "$1"; rm -f "$1"; exit $ended"#;

/// The screen's XML, or `None` if no window had any, as between two activities.
pub async fn dump(exec: &Exec) -> Result<Option<Vec<u8>>> {
    let file = exec.paths.shell_tmp.join("android-mcpd-ui.xml");
    let command = Command::system("sh").args(["-c", SCRIPT, "uiautomator"]).arg(file.display());
    let output = match exec.run(command.timeout(TIMEOUT).output_limit(MAX_BYTES)).await {
        Err(error) if error.kind() == Kind::TimedOut => {
            bail!("uiautomator did not answer in {TIMEOUT:?} and was stopped. Use get_screenshot, or look again.")
        }
        output => output?,
    };
    // Some phones print a stack trace and exit 1 after a good dump.
    if !output.stdout.is_empty() {
        return Ok(Some(output.stdout));
    }
    let said = output.stderr.trim();
    if said.contains("could not get idle state") {
        bail!(
            "The screen never stops moving, so uiautomator cannot read it. Use get_screenshot and tap by x and y, \
             or pause what is playing."
        );
    }
    if said.contains("null root node") || said.contains("dumped to") {
        return Ok(None);
    }
    if said.contains("already registered") || matches!(output.code, None | Some(137)) {
        bail!(
            "uiautomator was killed. That happens while another automation client (Appium, uiautomator2, Android \
             Studio) is connected: close it, or use get_screenshot."
        );
    }
    bail!("uiautomator failed: {}. Use get_screenshot, or run `android-mcpd doctor`.", quoted(shorten(said, 300)))
}
