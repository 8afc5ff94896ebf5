//! Wireless debugging from the phone to itself: pairing once, and connecting whenever adbd is needed.

mod ports;
mod server;

use std::time::Duration;

use ports::Service;
pub use server::AdbServer;

use super::ShellRights;
use super::launcher::Launcher;
use super::record::Record;
use crate::error::{Error, Result, bail};
use crate::text::with_ascii_digits;

/// A listener that is not Android's may never answer.
const PAIRING_TIME: Duration = Duration::from_secs(10);
const OFF: &str = "it is off; join a Wi-Fi network and switch on Developer options > Wireless debugging";

/// The six digits that Android's pairing dialog shows.
pub struct PairingCode(String);

impl PairingCode {
    pub fn parse(written: &str) -> Result<Self> {
        let is_spacing = |character: char| character.is_whitespace() || character == '-';
        let digits = with_ascii_digits(written).replace(is_spacing, "");
        if digits.len() != 6 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            bail!("That is not six digits. Give the \"Wi-Fi pairing code\" alone, with no address or port.");
        }
        Ok(Self(digits))
    }
}

impl ShellRights {
    pub fn may_use_wireless(&self) -> bool {
        Launcher::allowed_by(self.privilege).contains(&Launcher::Wireless)
    }

    pub fn has_adb(&self) -> bool {
        Launcher::Wireless.program(&self.paths).is_some()
    }

    /// Whether a pairing has ever succeeded. Android may have forgotten it since.
    pub fn is_paired(&self) -> bool {
        self.may_use_wireless() && Record::read(&self.home).is_ok_and(|record| record.paired)
    }

    /// Has Android trust our key. Its pairing dialog must be open.
    pub async fn pair(&self, code: &PairingCode) -> Result<()> {
        let listeners = ports::listeners().await?;
        if !listeners.iter().any(|(service, _)| *service == Service::Adbd) {
            bail!("Wireless debugging is off. Join a Wi-Fi network, without which Android refuses, and switch it on.");
        }
        let dialogs: Vec<_> = listeners.iter().filter(|(service, _)| *service != Service::Adbd).collect();
        if dialogs.is_empty() {
            bail!("No pairing dialog is open. Tap \"Pair device with pairing code\", and keep it on the screen.");
        }
        let server = AdbServer::start(&self.paths, &self.home).await?;
        for (_, port) in dialogs {
            // The code is never sent: adb proves it by SPAKE2, which leaves another app's listener a single guess.
            let pair = server.command().arg("pair").arg(format!("127.0.0.1:{port}")).input(format!("{}\n", code.0));
            let output = self.run(pair.timeout(PAIRING_TIME)).await;
            if output.is_ok_and(|output| output.text().contains("Successfully paired")) {
                return Record::update(&self.home, |record| record.paired = true).await;
            }
        }
        bail!("Android did not accept that code. Keep its dialog on the screen, and give the code that it shows now.")
    }

    /// An adb server that is connected to this phone. The error continues "wireless debugging: ".
    pub async fn connect_wireless(&self) -> Result<AdbServer> {
        if !self.is_paired() {
            bail!("it is not paired");
        }
        let mut failure = OFF;
        for (_, port) in ports::listeners().await?.into_iter().filter(|(service, _)| *service == Service::Adbd) {
            if let Some(server) = AdbServer::connected_to(port, self).await?
                && self.is_this_phone(|| server.command()).await?
            {
                return Ok(server);
            }
            failure = "Android has forgotten the pairing; run `android-mcpd worker pair` again";
        }
        Err(Error::new(failure))
    }
}

#[cfg(test)]
mod tests {
    use super::PairingCode;

    #[test]
    fn a_code_is_six_digits_however_they_are_spaced() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut digits, mut written) = (String::new(), String::new());
            for _ in 0..random.usize(4..9) {
                let (digit, zero) = (random.u32(..10), random.choice(['0', '０', '٠']).unwrap());
                digits += &digit.to_string();
                written.extend(char::from_u32(zero as u32 + digit));
                written += random.choice(["", "", " ", "-", "\u{3000}", "\r\n"]).unwrap();
            }
            assert_eq!(PairingCode::parse(&written).ok().map(|code| code.0), Some(digits).filter(|all| all.len() == 6));
            assert!(PairingCode::parse(&format!("{written}x")).is_err());
        }
    }
}
