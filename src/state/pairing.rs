//! The short one-time code that a laptop or the console trades for a token.

use std::net::IpAddr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Home;
use super::grant::Grant;
use super::secrets::{has_hash, random_bytes, sha256_hex};
use crate::error::Result;
use crate::text::{fold, name_key};

const FILE: &str = "pairing.json";
pub const MINUTES: i64 = 5;
/// Counted for each address, so that a stranger on the LAN cannot spend the owner's tries.
const TRIES_EACH: usize = 5;
const TRIES_IN_ALL: usize = 50;
/// Crockford's Base32, which has no letter that looks like a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Serialize, Deserialize)]
struct Offer {
    sha256: String,
    grant: Grant,
    expires: i64,
    wrong_tries: Vec<IpAddr>,
}

/// Makes a code, in place of any earlier one.
pub fn offer(home: &Home, grant: Grant) -> Result<String> {
    let code: String = random_bytes()[..8].iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect();
    let expires = Timestamp::now().as_second() + MINUTES * 60;
    let _lock = home.lock()?;
    home.write_json(FILE, &Offer { sha256: sha256_hex(canonical(&code)), grant, expires, wrong_tries: Vec::new() })?;
    Ok(format!("{}-{}", &code[..4], &code[4..]))
}

/// What the code grants, once. `None` if it is wrong, used, too old or tried too often.
pub fn redeem(home: &Home, code: &str, from: IpAddr) -> Result<Option<Grant>> {
    let _lock = home.lock()?;
    let Some(mut offer) = home.read_json::<Offer>(FILE)? else { return Ok(None) };
    let tries = offer.wrong_tries.iter().filter(|address| **address == from).count();
    if offer.expires <= Timestamp::now().as_second() || tries >= TRIES_EACH || offer.wrong_tries.len() >= TRIES_IN_ALL {
        return Ok(None);
    }
    if has_hash(&canonical(code), &offer.sha256) {
        home.remove(FILE)?;
        return Ok(Some(offer.grant));
    }
    offer.wrong_tries.push(from);
    home.write_json(FILE, &offer)?;
    Ok(None)
}

fn canonical(code: &str) -> String {
    name_key(&fold(code)).replace('o', "0").replace(['i', 'l'], "1")
}
