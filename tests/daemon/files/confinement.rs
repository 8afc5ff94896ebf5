//! Nothing outside the root can be reached, nor the daemon's own files inside it.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::serve;
use crate::support::{Daemon, Rig, assert_has, assert_lacks};

#[track_caller]
fn assert_refused(daemon: &Daemon, path: &str, cause: &str) {
    for (tool, mut arguments) in [
        ("read_file", json!({})),
        ("list_files", json!({})),
        ("analyze_code", json!({})),
        ("search_files", json!({ "pattern": "." })),
        ("write_file", json!({ "content": "x", "replace": true })),
        ("delete_file", json!({ "recursive": true })),
    ] {
        arguments["path"] = path.into();
        assert_has(&daemon.err(tool, arguments), cause);
    }
}

#[test]
fn no_path_or_link_leads_out() {
    let (daemon, root) = serve(&[], &[("inside/a", b"")]);
    let outside = daemon.rig.scratch("outside");
    fs::write(outside.join("secret"), "classified").unwrap();
    symlink(&outside, root.join("absolute")).unwrap();
    symlink("../outside", root.join("relative")).unwrap();
    let by_root = format!("{}/../outside/secret", root.display());
    for path in [
        "../outside/secret",
        "inside/../../outside/secret",
        "absolute/secret",
        "relative/new",
        "~/x",
        "/etc/hostname",
        &by_root,
    ] {
        assert_refused(&daemon, path, "outside the files root");
    }
    assert_refused(&daemon, "missing/../../outside/secret", "does not exist");
    assert_refused(&daemon, "a\0b/c", "Cannot use");
    assert_eq!(daemon.ok("search_files", json!({ "pattern": "classified" })), "No match.");
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
}

#[test]
fn a_named_pipe_is_refused_at_once() {
    let (daemon, root) = serve(&[], &[]);
    crate::support::finish(std::process::Command::new("mkfifo").arg(root.join("pipe")), "").ok();
    assert_has(&daemon.err("read_file", json!({ "path": "pipe" })), "not a regular file");
}

fn serving_home() -> (Daemon, std::path::PathBuf) {
    let rig = Rig::app();
    let home = rig.path_of("HOME");
    (rig.serve(&["--enable", "files,files-write", "--files-root", home.parent().unwrap().to_str().unwrap()]), home)
}

#[test]
fn tokens_and_start_up_scripts_stay_out_of_reach_inside_the_root() {
    let (daemon, home) = serving_home();
    fs::create_dir(home.join("dotfiles")).unwrap();
    symlink("dotfiles/bashrc", home.join(".bashrc")).unwrap();
    fs::write(home.join("dotfiles/bashrc"), "").unwrap();
    symlink(".config/android-mcpd", home.join("alias")).unwrap();
    let service = daemon.rig.path_of("PREFIX").join("var/service/x/run");
    let paths = [
        "~/.config/android-mcpd/tokens.json",
        "~/alias/tokens.json",
        "~/.termux/boot/x",
        "~/.BASHRC",
        "~/.vimrc",
        "~/dotfiles/bashrc",
    ];
    for path in paths.into_iter().chain(service.to_str()) {
        assert_refused(&daemon, path, "out of reach");
    }
    for path in ["~", "~/dotfiles"] {
        assert_has(&daemon.err("delete_file", json!({ "path": path, "recursive": true })), "cannot be deleted");
    }
    assert_eq!(daemon.ok("search_files", json!({ "pattern": daemon.token })), "No match.");
    assert_lacks(&daemon.ok("list_files", json!({ "recursive": true })), "tokens.json");
    daemon.ok("write_file", json!({ "path": "~/project/.gitignore", "content": "" }));
}

#[test]
fn a_root_inside_the_settings_folder_still_hides_the_tokens() {
    let rig = Rig::app();
    rig.write_config("enable = ['files', 'files-write']\nfiles_root = '~/.config'");
    let daemon = rig.serve(&[]);
    assert_refused(&daemon, "android-mcpd/config.toml", "out of reach");
    daemon.ok("write_file", json!({ "path": "other/x", "content": "" }));
}

#[test]
fn swapping_a_link_in_during_a_read_gains_nothing() {
    let (daemon, home) = serving_home();
    fs::create_dir(home.join("real")).unwrap();
    fs::write(home.join("real/tokens.json"), "harmless").unwrap();
    symlink(".config/android-mcpd", home.join("link")).unwrap();
    let done = AtomicBool::new(false);
    let replies: Vec<String> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for name in ["real", "link"].iter().cycle().take_while(|_| !done.load(Ordering::Relaxed)) {
                fs::rename(home.join(name), home.join("swapped")).unwrap();
                std::thread::yield_now();
                fs::rename(home.join("swapped"), home.join(name)).unwrap();
            }
        });
        let replies =
            (0..300).map(|_| daemon.call("read_file", json!({ "path": "~/swapped/tokens.json" })).text).collect();
        done.store(true, Ordering::Relaxed);
        replies
    });
    assert_lacks(&replies.concat(), &daemon.token);
}
