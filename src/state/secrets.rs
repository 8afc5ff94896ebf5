//! Making and comparing secrets.

use std::sync::Arc;

use ring::digest::{SHA256, digest};
use ring::rand::{SystemRandom, generate};
use rustls::crypto::CryptoProvider;
use subtle::ConstantTimeEq;

use crate::error::{Result, bail};

pub const TOKEN_VARIABLE: &str = "ANDROID_MCPD_TOKEN";

pub fn token_from_environment() -> Result<Option<String>> {
    let token = std::env::var_os(TOKEN_VARIABLE).unwrap_or_default().to_string_lossy().trim().to_owned();
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        bail!("{TOKEN_VARIABLE} must be ASCII with no spaces, since it travels in a header.");
    }
    Ok(Some(token).filter(|token| !token.is_empty()))
}

pub fn random_bytes() -> [u8; 32] {
    generate(&SystemRandom::new()).expect("the system gives random bytes").expose()
}

/// 128 random bits, in hex.
pub fn random_id() -> String {
    hex::encode(&random_bytes()[..16])
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(digest(&SHA256, bytes.as_ref()))
}

/// Compares in constant time.
pub fn has_hash(secret: &str, sha256: &str) -> bool {
    sha256_hex(secret).as_bytes().ct_eq(sha256.as_bytes()).into()
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc cannot be built without an NDK")]
pub fn tls_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
