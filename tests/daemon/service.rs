//! `service`, under real runit. Without runit only the refusals are tested, except in CI, which must have it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use simulated_phone::{Consent, Launcher};

use crate::support::{Finished, Rig, Running, assert_has, assert_lacks, eventually, finish, installed, is_alive};
use crate::worker::{the_worker, workers};

/// A phone with termux-services.
struct Termux {
    rig: Rig,
    prefix: PathBuf,
}

impl Termux {
    fn new() -> Self {
        let sv = installed("sv");
        let rig = Rig::app();
        let prefix = rig.path_of("PREFIX");
        let path =
            std::env::join_paths([&prefix.join("bin"), sv.parent().unwrap(), Path::new("/usr/bin"), Path::new("/bin")]);
        let termux = Self { rig: rig.with_env("PATH", path.unwrap()), prefix };
        fs::create_dir_all(termux.prefix.join("var/service")).unwrap();
        termux.script(
            "bin/service-daemon",
            r#"exec 9>"$PREFIX/var/runsvdir.lock" && flock -n 9 || exit 1
               setsid -f sh -c 'echo $$ >"$PREFIX/var/runsvdir.pid" && exec runsvdir "$SVDIR"' >/dev/null 2>&1
               until [ -s "$PREFIX/var/runsvdir.pid" ]; do sleep 0.01; done"#,
        );
        termux.script("etc/profile.d/start-services.sh", r#"SVDIR=$PREFIX/var/service service-daemon start"#);
        termux.script("bin/termux-wake-lock", r#"touch "$PREFIX/var/awake""#);
        termux.script("bin/termux-wake-unlock", r#"rm "$PREFIX/var/awake""#);
        for (name, program) in [("bin/sv", sv.as_path()), ("bin/sh", Path::new("/bin/sh"))] {
            let _ = fs::remove_file(termux.prefix.join(name));
            symlink(program, termux.prefix.join(name)).unwrap();
        }
        termux
    }

    /// Written by a child: a file that this process had open would be busy in whatever other tests fork meanwhile.
    fn script(&self, name: &str, body: &str) {
        let write = r#"mkdir -p "${0%/*}" && rm -f "$0" && cat >"$0" && chmod +x "$0""#;
        finish(Command::new("sh").args(["-c", write]).arg(self.prefix.join(name)), &format!("#!/bin/sh\n{body}\n"))
            .ok();
    }

    fn install(&self, options: &[&str], own: &[&str]) -> Finished {
        self.rig.run(&[&["--port", "0"], options, &["service", "install"], own].concat())
    }

    fn status(&self) -> Finished {
        self.rig.run(&["service", "status"])
    }

    fn boot_script(&self) -> PathBuf {
        self.rig.path_of("HOME").join(".termux/boot/android-mcpd")
    }

    fn log(&self) -> String {
        fs::read_to_string(self.prefix.join("var/log/sv/android-mcpd/current")).unwrap_or_default()
    }

    /// Ends runit and all that it supervises.
    fn switch_off(&self) {
        let record = self.prefix.join("var/runsvdir.pid");
        let Ok(pid) = fs::read_to_string(&record) else { return };
        kill_process(Pid::from_raw(pid.trim().parse().unwrap()).unwrap(), Signal::HUP).unwrap();
        fs::remove_file(record).unwrap();
        // They all inherited the lock.
        finish(Command::new("flock").args(["-w", "90"]).arg(self.prefix.join("var/runsvdir.lock")).arg("true"), "")
            .ok();
    }
}

impl Drop for Termux {
    fn drop(&mut self) {
        self.switch_off();
    }
}

#[track_caller]
fn serving_process(report: &str) -> Pid {
    assert_has(report, "The service serves http://127.0.0.1:");
    let pid = report.split("as process ").nth(1).unwrap().split('.').next().unwrap();
    Pid::from_raw(pid.parse().unwrap()).unwrap()
}

#[test]
#[ignore = "needs runit"]
fn it_serves_logs_and_comes_back_after_a_crash_and_a_reboot() {
    let termux = Termux::new();
    let first = serving_process(&termux.install(&[], &[]).ok());
    eventually("the greeting is logged", || termux.log().contains(" serves http://127.0.0.1:"));
    assert_lacks(&termux.log(), &termux.rig.run(&["token", "show"]).ok());
    assert!(!termux.prefix.join("var/awake").exists());

    kill_process(first, Signal::KILL).unwrap();
    eventually("runit starts it again", || {
        let status = termux.status();
        status.success && serving_process(&status.stdout) != first
    });

    termux.switch_off();
    let status = termux.status();
    assert!(!status.success);
    assert_has(&status.stdout, "runit is not running");
    let environment = termux.rig.command(&[]);
    let environment = environment.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut task = Running::start(Command::new(termux.boot_script()).env_clear().envs(environment));
    eventually("the boot script starts it", || termux.status().success);

    // Termux stays in the foreground only while a task runs.
    assert!(is_alive(task.id()));
    let started_task = format!("-d com.termux.file:{}", termux.boot_script().display());
    assert!(termux.rig.phone.commands().iter().any(|command| command.line().contains(&started_task)));
    termux.rig.run(&["service", "remove"]).ok();
    assert!(task.wait().success());
}

#[test]
#[ignore = "needs runit"]
fn remove_undoes_install_and_nothing_else() {
    let termux = Termux::new();
    let others = termux.boot_script().with_file_name("start-sshd");
    fs::create_dir_all(others.parent().unwrap()).unwrap();
    fs::write(&others, "sshd").unwrap();
    let report = termux.install(&[], &["--wake-lock"]).ok();
    assert_has(&report, "Wake lock: yes");
    assert!(termux.prefix.join("var/awake").exists());
    let token = termux.rig.run(&["token", "show"]).ok();

    termux.rig.write_config("not toml");
    assert_has(&termux.rig.run(&["service", "remove"]).ok(), "Removed the service");
    assert!(test_kill_process(serving_process(&report)).is_err());
    assert_eq!(fs::read_dir(termux.prefix.join("var/service")).unwrap().count(), 0);
    assert!(!termux.boot_script().exists() && others.exists());
    assert!(!termux.prefix.join("var/awake").exists());
    assert_eq!(termux.rig.run(&["token", "show"]).ok(), token);
    assert_has(&termux.status().stdout, "not installed");
    assert_has(&termux.rig.run(&["service", "remove"]).ok(), "not installed");
}

#[test]
#[ignore = "needs runit"]
fn remove_stops_the_worker() {
    let termux = Termux::new();
    termux.install(&[], &[]).ok();
    termux.rig.phone.set_launcher(Launcher::Rish, Consent::Granted);
    termux.rig.run(&["worker", "start"]).ok();
    the_worker(&termux.rig);
    assert_has(&termux.rig.run(&["service", "remove"]).ok(), "Stopped the worker");
    eventually("the worker is gone", || workers(&termux.rig).is_empty());
}

#[test]
#[ignore = "needs runit"]
fn it_keeps_the_options_of_the_last_install() {
    let termux = Termux::new();
    let folder = termux.rig.scratch("it's $(here)");
    fs::write(folder.join("own.toml"), "disable = 'get_properties'").unwrap();
    let rig = termux.rig.clone().with_env("ANDROID_MCPD_DISABLE", "get_dumpsys");
    let mut install = rig.command(&["--port", "0", "--config", "own.toml", "--disable", "get_device_info"]);
    let first = finish(install.args(["service", "install", "--wake-lock"]).current_dir(&folder), "").ok();
    let tools = ["get_properties", "get_dumpsys", "get_device_info"];
    for tool in tools {
        assert_has(&termux.rig.run(&["call", tool]).err(), "switched off");
    }
    let script = termux.prefix.join("var/service/android-mcpd/run");
    assert_eq!(fs::metadata(script).unwrap().permissions().mode() & 0o777, 0o700);

    let second = termux.install(&[], &[]).ok();
    assert_ne!(serving_process(&second), serving_process(&first));
    assert_has(&termux.rig.run(&["call", tools[0]]).ok(), "ro.product.model");
    assert!(!termux.prefix.join("var/awake").exists());
}

#[test]
#[ignore = "needs runit"]
fn it_takes_over_from_a_daemon_started_by_hand() {
    let termux = Termux::new();
    let daemon = termux.rig.serve(&[]);
    let install = termux.install(&[], &[]);
    assert!(!install.success);
    assert_has(&install.stdout, &format!("waits for another android-mcpd, process {}", daemon.process.id()));
    daemon.stop(Signal::TERM);
    eventually("the service takes over", || termux.status().success);
}

#[test]
#[ignore = "needs runit"]
fn a_daemon_that_cannot_start_is_not_called_installed_and_well() {
    let termux = Termux::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let install = termux.install(&["--port", &taken.local_addr().unwrap().port().to_string()], &[]);
    assert!(!install.success);
    assert_has(&install.stdout, "stops as it starts");
    eventually("status gives the cause", || termux.status().stdout.contains("choose another --port"));
}

#[test]
#[ignore = "needs runit"]
fn the_owners_own_script_is_left_alone() {
    let termux = Termux::new();
    termux.script("var/service/android-mcpd/run", "exec android-mcpd --read-only");
    assert_has(&termux.install(&[], &[]).err(), "nothing was changed");
    assert_has(&termux.rig.run(&["service", "remove"]).err(), "nothing was changed");
    assert_has(&fs::read_to_string(termux.prefix.join("var/service/android-mcpd/run")).unwrap(), "--read-only");
}

#[test]
fn what_could_never_serve_is_refused_before_anything_is_written() {
    let rig = Rig::app();
    assert_has(&rig.run(&["service", "install"]).err(), "pkg install termux-services");
    assert_has(&rig.run(&["--mode", "stdio", "service", "install"]).err(), "no stdio client");
    assert_has(&rig.run(&["--disable", "inptu", "service", "install"]).err(), "inptu");
    assert!(!rig.path_of("HOME").join(".termux/boot").exists());
    assert!(!rig.path_of("PREFIX").join("var/service/android-mcpd").exists());
}
