//! A command must behave alike here and through the worker, so each test runs it both ways.

use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::server;
use crate::error::{Kind, Result};
use crate::exec::worker::Address;
use crate::exec::worker::client::Connections;
use crate::exec::{Child, Command, Output, local};
use crate::state::Paths;

#[derive(Clone, Copy, Debug)]
enum Way {
    Here,
    Worker,
}

const WAYS: [Way; 2] = [Way::Here, Way::Worker];

impl Way {
    async fn spawn(self, command: &Command, slot: impl Send + 'static) -> Result<Child> {
        let paths = Paths::from_environment(None);
        if let Self::Here = self {
            return Ok(local::spawn(command, &paths, slot)?.into());
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = Address { port: listener.local_addr().unwrap().port(), secret: "secret".into() };
        tokio::spawn(server::serve(listener, address.clone(), paths));
        Connections::open(&address).await.unwrap().spawn(command, slot).await
    }

    async fn run(self, command: Command) -> Result<Output> {
        self.spawn(&command, ()).await?.output(&command).await
    }
}

fn sh(script: &str) -> Command {
    Command::at("/bin/sh").args(["-c", script]).timeout(Duration::from_secs(90))
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

#[tokio::test]
async fn arguments_environment_folder_and_status_arrive() {
    for way in WAYS {
        let script = r#"printf '%s|%s|%s' "$0" "$WORD" "$PWD"; echo trouble >&2; exit 3"#;
        let output = way.run(sh(script).arg("a 'b' $c\né").env("WORD", "w").in_folder("/")).await.unwrap();
        assert_eq!(
            (&*output.text(), &*output.stderr, output.code),
            ("a 'b' $c\né|w|/", "trouble\n", Some(3)),
            "{way:?}"
        );
        assert_eq!(way.run(sh("kill -9 $$")).await.unwrap().code, None, "{way:?}");
    }
}

#[tokio::test]
async fn streams_of_any_size_cross_unchanged() {
    for way in WAYS {
        for length in [0, 1, 4096, 4097, 12 << 20] {
            let input = noise(length);
            assert!(way.run(sh("cat").input(input.clone())).await.unwrap().stdout == input, "{way:?}, {length} bytes");
        }
    }
}

#[tokio::test]
async fn unread_input_costs_no_output() {
    for way in WAYS {
        let output = way.run(sh("head -c 9000000 /dev/zero").input(vec![1; 30 << 20])).await.unwrap();
        assert_eq!((output.stdout.len(), output.code), (9_000_000, Some(0)), "{way:?}");
    }
}

#[tokio::test]
async fn a_resident_process_converses() {
    for way in WAYS {
        let Child { mut stdin, mut stdout, ending } = way.spawn(&sh("cat").resident(), ()).await.unwrap();
        for byte in 0..=255 {
            stdin.write_u8(byte).await.unwrap();
            assert_eq!(stdout.read_u8().await.unwrap(), byte, "{way:?}");
        }
        drop(stdin);
        assert_eq!(ending.await.unwrap().code, Some(0), "{way:?}");
    }
}

#[tokio::test]
async fn limits_and_a_missing_program_are_errors() {
    for way in WAYS {
        let late = way.run(sh("sleep 600").timeout(Duration::from_millis(50))).await.unwrap_err();
        assert_eq!(late.kind(), Kind::TimedOut, "{way:?}: {late}");
        let endless = way.run(sh("yes").output_limit(1024)).await.unwrap_err();
        assert_eq!(endless.to_string(), "sh printed more than the limit of 1.0 KiB.", "{way:?}");
        let missing = way.spawn(&Command::at("/no/such"), ()).await.err().unwrap();
        assert!(missing.to_string().starts_with("Cannot start such: No such file"), "{way:?}: {missing}");
    }
}

#[tokio::test]
async fn dropping_the_ending_kills_even_while_input_is_stalled() {
    for way in WAYS {
        let (slot, freed) = oneshot::channel::<()>();
        let Child { mut stdin, stdout, ending } =
            way.spawn(&sh("echo $$; exec sleep 600").resident(), slot).await.unwrap();
        let pid = BufReader::new(stdout).lines().next_line().await.unwrap().unwrap();
        while futures_util::FutureExt::now_or_never(stdin.write_all(&[0; 4096])).is_some() {}
        drop(ending);
        freed.await.unwrap_err();
        assert!(!std::path::Path::new("/proc").join(pid).exists(), "{way:?}");
    }
}

#[tokio::test]
async fn a_process_that_left_the_group_does_not_hold_the_output_open() {
    for way in WAYS {
        let folder = tempfile::tempdir().unwrap();
        let script = "mkfifo left; setsid sh -c 'echo $$ >left; exec sleep 600' & cat left";
        let output = way.run(sh(script).in_folder(folder.path())).await.unwrap();
        let escaped = rustix::process::Pid::from_raw(output.text().trim().parse().unwrap()).unwrap();
        rustix::process::kill_process(escaped, rustix::process::Signal::KILL).unwrap();
    }
}
