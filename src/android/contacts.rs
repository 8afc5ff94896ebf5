//! Every phone number in the address book, which termux-api does not give.

use super::content::{Columns, Query};
use crate::error::Result;
use crate::exec::Exec;

/// `data1` is the number and `data2` its kind (ContactsContract.CommonDataKinds.Phone).
const PHONES: Columns<3, 2> = Columns {
    numbers: ["contact_id", "is_super_primary", "data2"],
    texts: ["display_name", "data1"],
    delimiting: ["_id", "contact_id", "starred", "is_primary"],
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    Mobile,
    WorkMobile,
    Home,
    Work,
    Fax,
    #[default]
    Other,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mobile => "mobile",
            Self::WorkMobile => "work mobile",
            Self::Home => "home",
            Self::Work => "work",
            Self::Fax => "fax",
            Self::Other => "other",
        }
    }
}

/// One number of one contact.
#[derive(Debug, Default)]
pub struct Entry {
    /// The same for all of a contact's numbers, and different for a namesake's.
    pub contact: i64,
    pub name: String,
    pub number: String,
    pub kind: Kind,
    /// The owner has chosen it as this contact's default.
    pub is_default: bool,
}

pub async fn entries(exec: &Exec) -> Result<Vec<Entry>> {
    let rows = Query::new(PHONES).run(exec, "contacts", "content://com.android.contacts/data/phones", None).await?;
    let entries = rows.into_iter().filter_map(|([contact, is_default, kind], [name, number])| {
        let kind = match kind {
            Some(1) => Kind::Home,
            Some(2) => Kind::Mobile,
            Some(3 | 10) => Kind::Work,
            Some(4 | 5 | 13) => Kind::Fax,
            Some(17) => Kind::WorkMobile,
            _ => Kind::Other,
        };
        let contact = contact.filter(|_| !number.trim().is_empty())?;
        Some(Entry { contact, name, number, kind, is_default: is_default > Some(0) })
    });
    Ok(entries.collect())
}
