//! An `adb` whose one device is the simulated phone. It speaks to no adb server.

mod unix_server;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{Call, Outcome, fail, launchers};
use crate::{Consent, Launcher, Phone, Store, Uid};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let phone = &call.phone;
    if let Some(socket) = unix_server::socket() {
        return unix_server::run(phone, &socket, args);
    }
    let status = match phone.consent(Launcher::Adb) {
        Consent::Granted => Some("device"),
        Consent::Refused | Consent::Waiting => Some("unauthorized"),
        Consent::Absent | Consent::Stopped => None,
    };
    match args {
        ["-s", serial, ..] if *serial != Phone::SERIAL || status.is_none() => {
            return fail(1, format!("adb: device '{serial}' not found"));
        }
        ["-s", _, rest @ ..] => return run(call, rest),
        ["version"] => println!("Android Debug Bridge version 1.0.41"),
        ["start-server"] => {}
        ["devices", options @ ..] => {
            let details =
                if options == ["-l"] { " product:phone model:Simulated_Phone device:phone transport_id:1" } else { "" };
            let line = status.map(|status| format!("{}\t{status}{details}\n", Phone::SERIAL));
            println!("List of devices attached\n{}", line.unwrap_or_default());
        }
        _ if status.is_none() => return fail(1, "adb: no devices/emulators found"),
        _ if status != Some("device") => return fail(1, "adb: device unauthorized."),
        ["get-state"] => println!("device"),
        ["shell" | "exec-out", words @ ..] => {
            let words: Vec<&str> = words.iter().copied().skip_while(|word| word.starts_with('-')).collect();
            return shell(phone, &on_phone(phone, &words.join(" ")));
        }
        ["push", from, to] => {
            std::fs::copy(from, on_phone(phone, to)).or_else(|error| fail(1, format!("adb: error: {error}")))?;
            println!("{from}: 1 file pushed, 0 skipped.");
        }
        ["forward", options @ ..] => return forward(phone, options),
        _ => return fail(1, format!("adb: unknown command {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

/// Points Android's absolute paths into the simulated phone. Under adb a command's terminal is its stdout.
fn on_phone(phone: &Phone, line: &str) -> String {
    let mut line = format!(" {line}").replace(" /dev/tty", " /dev/stdout");
    for path in ["/data/local/tmp", "/sdcard", "/system/bin"] {
        for before in [' ', '\'', '"', '=', '>'] {
            line = line.replace(&format!("{before}{path}"), &format!("{before}{}{path}", phone.root().display()));
        }
    }
    line.split_off(1)
}

/// A plain simulated command runs in this process, so that through adb it costs no more than it does directly.
fn shell(phone: &Phone, line: &str) -> Outcome {
    let plain = line.chars().all(|c| c.is_ascii_alphanumeric() || " -_./".contains(c));
    let argv: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
    if plain && argv.first().is_some_and(|name| super::SYSTEM.iter().any(|program| program.0 == name)) {
        return super::start(phone.clone(), Uid::Shell, &argv);
    }
    let mut sh = launchers::shell(phone);
    if !line.is_empty() {
        sh.args(["-c", line]);
    }
    fail(1, format!("adb: {}", sh.exec()))
}

/// The phone's port behind each forwarded one.
fn forwards(phone: &Phone) -> Store<BTreeMap<u16, u16>> {
    phone.store("forwards")
}

fn forward(phone: &Phone, options: &[&str]) -> Outcome {
    let port = |spec: &str| match spec.strip_prefix("tcp:").and_then(|port| port.parse::<u16>().ok()) {
        Some(port) => Ok(port),
        None => fail(1, format!("adb: error: the simulated phone forwards only tcp ports, not '{spec}'")),
    };
    match options {
        ["--list"] => forwards(phone)
            .get()
            .iter()
            .for_each(|(local, remote)| println!("{} tcp:{local} tcp:{remote}", Phone::SERIAL)),
        ["--remove-all"] => forwards(phone).set(BTreeMap::new()),
        ["--remove", local] => drop(port(local).map(|local| forwards(phone).change(|all| all.remove(&local)))?),
        [.., local, remote] => {
            let (local, remote) = (port(local)?, port(remote)?);
            if !forwards(phone).get().contains_key(&local) {
                return listen(phone, local, remote);
            }
            if options[0] == "--no-rebind" {
                return fail(1, "adb: error: cannot rebind existing socket");
            }
            forwards(phone).change(|all| all.insert(local, remote));
        }
        _ => return fail(1, "adb: forward takes two arguments"),
    }
    Ok(())
}

fn listen(phone: &Phone, local: u16, remote: u16) -> Outcome {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, local));
    let listener = listener.or_else(|error| fail(1, format!("adb: error: cannot bind listener: {error}")))?;
    let local = listener.local_addr().expect("a bound address").port();
    forwards(phone).change(|all| all.insert(local, remote));
    let mut relay = Command::new(phone.file("simulated-phone"));
    relay.arg0("adb-relay").stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    relay.spawn().map(|_| println!("{local}")).or_else(|error| fail(1, format!("adb: error: {error}")))
}

/// Serves the listener on stdin until its forward is removed or the phone is deleted.
pub(super) fn relay(phone: &Phone) -> Outcome {
    let listener = TcpListener::from(std::io::stdin().as_fd().try_clone_to_owned().expect("take the listener"));
    let local = listener.local_addr().expect("a bound address").port();
    let table = forwards(phone);
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let remote = table.get().get(&local).copied();
            let Some(Ok(server)) = remote.map(|port| TcpStream::connect((Ipv4Addr::LOCALHOST, port))) else { continue };
            for (from, to) in [(&client, &server), (&server, &client)] {
                let [mut from, mut to] = [from, to].map(|socket| socket.try_clone().expect("share a socket"));
                // Either side may leave at any time, which only ends this connection.
                std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
            }
        }
    });
    phone.wait_until(|| !forwards(phone).get().contains_key(&local));
    Ok(())
}
