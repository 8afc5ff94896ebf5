//! adb with its server on a Unix socket, which reaches the phone only through wireless debugging.

use std::fs;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use crate::Phone;
use crate::commands::{Outcome, fail};

pub(super) fn socket() -> Option<PathBuf> {
    Some(std::env::var("ADB_SERVER_SOCKET").ok()?.strip_prefix("localfilesystem:")?.into())
}

pub(super) fn run(phone: &Phone, socket: &Path, args: &[&str]) -> Outcome {
    let (serial, args) = match args {
        ["-s", serial, rest @ ..] => (*serial, rest),
        _ => ("", args),
    };
    let device = socket.with_extension("connected");
    match args {
        ["server", "nodaemon"] => serve(phone, socket),
        _ if UnixStream::connect(socket).is_err() => return fail(1, "* failed to start daemon"),
        ["pair", address] => {
            print!("Enter pairing code: ");
            if pair(address).is_err() {
                return fail(1, "error: Failed: Wrong password or connection was dropped.");
            }
            println!("Successfully paired to {address} [guid=adb-SIM0123456789-aBcDeF]");
        }
        ["connect", address] => match connect(address).and_then(|()| fs::write(device, address)) {
            Ok(()) => println!("connected to {address}"),
            Err(_) => println!("failed to connect to {address}"),
        },
        _ if !fs::read_to_string(device).is_ok_and(|connected| connected == serial) => {
            return fail(1, format!("adb: device '{serial}' not found"));
        }
        ["shell", "-T", script] => return super::shell(phone, &super::on_phone(phone, script)),
        _ => return fail(1, format!("adb: unknown command {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

fn serve(phone: &Phone, socket: &Path) -> ! {
    let key = key_file();
    if !key.exists() {
        fs::create_dir_all(key.parent().expect("the key is in a folder")).expect("make adb's folder");
        fs::write(key, format!("key-{}", fastrand::u64(..))).expect("write the key");
    }
    let listener = UnixListener::bind(socket).expect("listen");
    std::thread::spawn(move || listener.incoming().for_each(drop));
    phone.hang()
}

fn key_file() -> PathBuf {
    std::env::home_dir().expect("HOME is set").join(".android/adbkey")
}

fn pair(address: &str) -> io::Result<()> {
    let code = io::read_to_string(io::stdin())?;
    let mut dialog = TcpStream::connect(address)?;
    writeln!(dialog, "PAIR{} {}", code.trim_end(), fs::read_to_string(key_file())?)?;
    expect(&mut dialog, b"GUID")
}

/// As real adb does, it proves its key to whoever asks, with TLS or without.
fn connect(address: &str) -> io::Result<()> {
    let mut adbd = UnixStream::connect(address.trim_start_matches("localfilesystem:"))?;
    adbd.write_all(&[b"CNXN".as_slice(), &[0; 20]].concat())?;
    adbd.read_exact(&mut [0; 24])?;
    // On a busy machine real adb often starts TLS before it has agreed to. Here each key does so once.
    let is_first = fs::File::create_new(key_file().with_extension("tried")).is_ok();
    adbd.write_all(&[if is_first { b"\x16\x03\x01\0" } else { b"STLS" }.as_slice(), &[0; 20]].concat())?;
    writeln!(adbd, "{}", fs::read_to_string(key_file())?)?;
    expect(&mut adbd, b"CNXN")
}

fn expect(stream: &mut impl Read, wanted: &[u8; 4]) -> io::Result<()> {
    let mut answer = [0; 4];
    stream.read_exact(&mut answer)?;
    if answer == *wanted { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}
