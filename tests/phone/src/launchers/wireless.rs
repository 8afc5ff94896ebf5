//! Wireless debugging: adbd's TLS port and the pairing dialog's, served by the process that switches them on.
//!
//! Both listen on every address, as Android's do, so use them only in a network namespace. A line of plain text stands
//! in for each of TLS and SPAKE2.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Phone, Store};

/// pairing_server.cpp counts every connection that does not pair.
const PAIRING_ATTEMPTS: u32 = 20;
const TLS_ALERT: [u8; 7] = [21, 3, 1, 0, 2, 2, 70];

/// A listening port, which closes when this is dropped.
pub struct Port {
    pub number: u16,
    open: Option<std::sync::mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PairedKeys(pub Vec<String>);

impl Phone {
    /// They last across reboots.
    pub fn paired_keys(&self) -> Store<PairedKeys> {
        self.store("paired-keys")
    }

    /// On a new port each time. `None` with no Wi-Fi, where Android switches it off again (AdbDebuggingManager.java).
    pub fn switch_on_wireless_debugging(&self) -> Option<Port> {
        let phone = self.clone();
        let serve = move |mut client: TcpStream| {
            client.read_exact(&mut [0; 24])?;
            client.write_all(&[b"STLS".as_slice(), &[0; 20]].concat())?;
            client.read_exact(&mut [0; 24])?;
            let key = line(&client)?;
            if phone.paired_keys().get().0.contains(&key) {
                client.write_all(b"CNXN")?;
            }
            Ok(true)
        };
        self.state().ui.wifi.then(|| Port::serve(serve))
    }

    /// It closes after a pairing, or after too many failures.
    pub fn open_pairing_dialog(&self, code: &str) -> Port {
        let (phone, code, mut attempts) = (self.clone(), format!("{code} "), 0);
        Port::serve(move |mut client| {
            attempts += 1;
            let mut first = [0; 4];
            client.read_exact(&mut first)?;
            if first != *b"PAIR" {
                client.write_all(&TLS_ALERT)?;
            } else if let Some(key) = line(&client)?.strip_prefix(&code) {
                phone.paired_keys().change(|keys| keys.0.push(key.into()));
                return client.write_all(b"GUID").map(|()| false);
            }
            Ok(attempts < PAIRING_ATTEMPTS)
        })
    }

    /// Another app's server. `serve` takes each connection, and says whether to go on listening.
    pub fn listen_as_app(&self, serve: impl FnMut(TcpStream) -> io::Result<bool> + Send + 'static) -> Port {
        Port::serve(serve)
    }

    /// Does what Termux:API does with a reply to the latest notification (NotificationAPI.java).
    pub fn reply_to_notification(&self, reply: &str) {
        let posted = self.commands().into_iter().rfind(|command| command.line().starts_with("termux-api Notification"));
        let mut words = posted.expect("a notification was posted").argv.into_iter();
        let action = words.by_ref().skip_while(|word| word != "button_action_1").nth(1).expect("it has a reply field");
        let script = action.replace("$REPLY", &format!("\"{}\"", reply.replace('"', "\\\"")));
        self.command(crate::Uid::App, "sh").args(["-c", &script]).status().expect("run the reply's action");
    }
}

fn line(client: &TcpStream) -> io::Result<String> {
    BufReader::new(client).lines().next().unwrap_or_else(|| Ok(String::new()))
}

impl Port {
    fn serve(mut serve: impl FnMut(TcpStream) -> io::Result<bool> + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, 0)).expect("listen");
        listener.set_nonblocking(true).expect("listen without blocking");
        let number = listener.local_addr().expect("a bound address").port();
        let (open, closed) = std::sync::mpsc::channel();
        let thread = std::thread::spawn(move || {
            while closed.recv_timeout(Duration::from_millis(5)) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                if matches!(listener.accept().and_then(|(client, _)| serve(client)), Ok(false)) {
                    return;
                }
            }
        });
        Self { number, open: Some(open), thread: Some(thread) }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.open = None;
        self.thread.take().map(JoinHandle::join);
    }
}
