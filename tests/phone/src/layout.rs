//! The phone's folders, its executables and the variables that point at them.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::{Phone, State, Uid, commands};

/// Where toybox and the host's programs behave alike.
const HOST_PROGRAMS: &str = "sh cat cp rm mv ln ls chmod mkdir rmdir touch stat sha256sum sleep echo printf head tail wc \
    grep sed tr cut sort dd env kill uname date true false test yes seq nohup setsid mktemp readlink dirname \
    basename base64";

impl Phone {
    /// Lays out a phone under `root`, with its commands linked to `executable`, the `simulated-phone` binary.
    pub fn create(root: &Path, executable: &Path) -> Self {
        let phone = Self::open(&std::path::absolute(root).expect("find the working directory"));
        let executable = executable.canonicalize().expect("find the simulated-phone binary");
        let (system, termux) = (phone.system_bin(), phone.prefix().join("bin"));
        let libexec = phone.prefix().join("libexec");
        let open_to_all = [phone.file(""), phone.local_tmp(), phone.sdcard(), phone.root().join("data/app")];
        let others = [system.clone(), termux.clone(), libexec.clone(), phone.prefix().join("tmp"), phone.home()];
        for folder in open_to_all.iter().chain(&others) {
            fs::create_dir_all(folder).expect("create a folder of the phone");
        }
        for folder in open_to_all {
            fs::set_permissions(folder, Permissions::from_mode(0o777)).expect("open a folder to all users");
        }

        // A hard link lets other real users run it even when the build folder is closed to them.
        let inside = phone.file("simulated-phone");
        fs::hard_link(&executable, &inside).or_else(|_| symlink(&executable, &inside)).expect("link the binary");
        let executable = inside;

        let link = |target: &Path, name: PathBuf| symlink(target, name).expect("link a command");
        commands::system_names().for_each(|name| link(&executable, system.join(name)));
        for path in [libexec.join("termux-api"), termux.join("am"), termux.join("su")] {
            link(&executable, path);
        }
        // scripts/with-android-shell names a folder of mksh and toybox.
        let androids = std::env::var_os("SIMULATED_SYSTEM_PROGRAMS").map(PathBuf::from);
        for name in HOST_PROGRAMS.split_whitespace() {
            let mut places = ["/bin", "/usr/bin", "/sbin"].iter().map(|folder| Path::new(folder).join(name));
            if let Some(program) = places.find(|program| program.exists()) {
                let androids = androids.as_ref().map(|folder| folder.join(name)).filter(|program| program.exists());
                link(androids.as_ref().unwrap_or(&program), system.join(name));
                link(&program, termux.join(name));
            }
        }
        phone.preinstall();
        let state = State::default();
        state.processes.iter().for_each(|(package, pid)| phone.log_start(package, *pid));
        phone.store("state").set(state);
        phone
    }

    /// The variables that put a process on this phone, as the given user.
    pub fn env(&self, uid: Uid) -> Vec<(String, OsString)> {
        let paths = [
            ("ANDROID_ROOT", self.root().join("system")),
            ("ANDROID_DATA", self.root().join("data")),
            ("ANDROID_ART_ROOT", self.root().join("apex/com.android.art")),
            ("BOOTCLASSPATH", self.root().join("system/framework/framework.jar")),
            ("EXTERNAL_STORAGE", self.sdcard()),
            ("PREFIX", self.prefix()),
            ("HOME", self.home()),
            ("TMPDIR", self.prefix().join("tmp")),
        ];
        let uid = (Uid::VARIABLE.to_owned(), uid.number().to_string().into());
        paths.into_iter().map(|(name, path)| (name.to_owned(), path.into())).chain([uid]).collect()
    }

    /// One of the phone's system commands, ready to run as the given user.
    pub fn command(&self, uid: Uid, name: &str) -> std::process::Command {
        let mut command = std::process::Command::new(self.system_bin().join(name));
        command.envs(self.env(uid)).env("PATH", self.system_bin());
        command
    }

    pub fn system_bin(&self) -> PathBuf {
        self.root().join("system/bin")
    }

    pub fn local_tmp(&self) -> PathBuf {
        self.root().join("data/local/tmp")
    }

    pub fn sdcard(&self) -> PathBuf {
        self.root().join("sdcard")
    }

    pub fn prefix(&self) -> PathBuf {
        self.root().join("termux/usr")
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("termux/home")
    }
}
