//! The certificate for `--tls`: the user's, or a self-signed one that is made once and kept.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::error::{Because, Result, bail};
use crate::state::secrets::{sha256_hex, tls_provider};
use crate::state::{Home, Options};

/// Key and certificate share a file, so that one atomic write stores both.
const SELF_SIGNED: &str = "tls.pem";
const VALID_YEARS: i32 = 10;

pub struct Identity {
    pub acceptor: TlsAcceptor,
    /// The SHA-256 of the certificate, which `connect --url` pins.
    pub fingerprint: String,
}

pub fn identity(options: &Options, home: &Home) -> Result<Option<Identity>> {
    let (certificate, key) = match (&options.tls_cert, &options.tls_key) {
        (Some(certificate), Some(key)) => (certificate.clone(), key.clone()),
        (None, None) if !options.tls => return Ok(None),
        (None, None) => {
            if !home.path(SELF_SIGNED).exists() {
                home.write(SELF_SIGNED, self_signed(options).because("Cannot make a certificate")?.as_bytes())?;
            }
            (home.path(SELF_SIGNED), home.path(SELF_SIGNED))
        }
        _ => bail!("Give both --tls-cert and --tls-key, or neither."),
    };
    let chain = CertificateDer::pem_file_iter(&certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.because(format_args!("Cannot read the certificate {}", certificate.display()))?;
    let Some(fingerprint) = chain.first().map(sha256_hex) else {
        bail!("{} holds no PEM certificate.", certificate.display())
    };
    let key = PrivateKeyDer::from_pem_file(&key).because(format_args!("Cannot read the key {}", key.display()))?;
    let config = rustls::ServerConfig::builder_with_provider(tls_provider())
        .with_safe_default_protocol_versions()
        .because("TLS")?
        .with_no_client_auth()
        .with_single_cert(chain, key);
    Ok(Some(Identity { acceptor: Arc::new(config.because("The certificate and key do not fit")?).into(), fingerprint }))
}

fn self_signed(options: &Options) -> Result<String, rcgen::Error> {
    let addresses = if_addrs::get_if_addrs().into_iter().flatten().map(|interface| interface.ip().to_string());
    let names = ["localhost".into(), "127.0.0.1".into()].into_iter().chain(addresses).chain(options.allow_host.clone());
    let mut params = rcgen::CertificateParams::new(Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>()))?;
    let year = i32::from(Timestamp::now().to_zoned(TimeZone::UTC).year());
    params.not_before = rcgen::date_time_ymd(year - 1, 12, 1);
    params.not_after = rcgen::date_time_ymd(year + VALID_YEARS, 12, 31);
    params.distinguished_name.push(rcgen::DnType::CommonName, env!("CARGO_PKG_NAME"));
    let key = rcgen::KeyPair::generate()?;
    Ok(params.self_signed(&key)?.pem() + &key.serialize_pem())
}
