//! The contacts provider's table of phone numbers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, Request, Row, illegal, row};
use crate::{Phone, Store};

const COLUMNS: &str = "_id contact_id display_name data1 data2 starred is_primary is_super_primary";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PhoneNumber {
    pub number: String,
    /// 1 is home, 2 mobile, 3 work and 4 a fax.
    pub kind: u8,
    pub is_default: bool,
}

impl Phone {
    /// All the numbers of a contact, by its name. One that is not here has only the number that termux-api gives.
    pub fn phone_numbers(&self) -> Store<BTreeMap<String, Vec<PhoneNumber>>> {
        self.store("phone-numbers")
    }
}

pub(super) fn query(phone: &Phone, request: &Request) -> Outcome<(String, Vec<Row>)> {
    if request.path != ["data", "phones"] {
        return illegal("URI: unknown");
    }
    let (mut rows, numbers) = (Vec::new(), phone.phone_numbers().get());
    for (contact, listed) in (1..).zip(phone.all_personal().contacts) {
        let only = [PhoneNumber { number: listed.number, kind: 2, is_default: false }];
        for PhoneNumber { number, kind, is_default } in numbers.get(&listed.name).map_or(&only[..], Vec::as_slice) {
            let is_default = u8::from(*is_default);
            rows.push(row([
                ("_id", &(rows.len() + 1)),
                ("contact_id", &contact),
                ("display_name", &listed.name),
                ("data1", number),
                ("data2", kind),
                ("starred", &0),
                ("is_primary", &is_default),
                ("is_super_primary", &is_default),
            ]));
        }
    }
    Ok((COLUMNS.into(), rows))
}
