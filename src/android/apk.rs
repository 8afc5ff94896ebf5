//! What an APK says of itself: no command prints an app's label. Only the few parts needed are read.

mod bundle;
mod chunk;
mod locale;
mod manifest;
mod splits;
mod table;
mod zip;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

pub use bundle::{MOST_APKS, unpack};
use chunk::Value;
use manifest::Manifest;
use serde::{Deserialize, Serialize};
pub use splits::{Apk, fitting};

use crate::text::shorten;

const LABEL_LIMIT: usize = 200;
const LAUNCHER_LIMIT: usize = 16;

/// A text in each of its locales, such as `zh-CN`. The default is under the empty one.
type Localized = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    application: Localized,
    /// The launcher's entries that have a label of their own, by class.
    activities: Vec<(String, Localized)>,
}

pub struct Identity {
    pub package: String,
    pub version_name: Option<String>,
    pub version_code: Option<u32>,
    /// The user whose files and rights it asks to share.
    pub shared_user: Option<String>,
    /// `None` for a base APK.
    pub split: Option<String>,
    pub min_sdk: Option<u32>,
}

impl Labels {
    pub fn shown(&self, phone_locale: &str) -> Option<&str> {
        self.texts().find_map(|text| locale::best(text, phone_locale))
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.texts().flat_map(Localized::values).map(String::as_str)
    }

    /// `component` is `package/class`, where the class may begin with a dot.
    pub fn of_activity(&self, component: &str) -> impl Iterator<Item = &str> {
        let (package, class) = component.split_once('/').unwrap_or_default();
        let own = self.activities.iter().find(|(its, _)| full_class(package, its) == full_class(package, class));
        own.map_or(&self.application, |(_, text)| text).values().map(String::as_str)
    }

    fn texts(&self) -> impl Iterator<Item = &Localized> {
        [&self.application].into_iter().chain(self.activities.iter().map(|(_, text)| text))
    }
}

fn full_class(package: &str, class: &str) -> String {
    match class.find('.') {
        Some(0) => format!("{package}{class}"),
        None => format!("{package}.{class}"),
        Some(_) => class.into(),
    }
}

/// Also reads the splits beside an installed app's `base.apk`, which hold its other languages.
pub fn labels(base: &Path) -> io::Result<Labels> {
    let mut files = vec![File::open(base)?];
    let Manifest { label, launchers, .. } = Manifest::read(&files[0])?;
    let siblings = base.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let splits = siblings.filter(|file| file.file_name().as_encoded_bytes().starts_with(b"split_config."));
    files.extend(splits.filter_map(|split| File::open(split.path()).ok()));

    let application = label.as_ref().map(|label| localized(&files, label)).transpose()?.unwrap_or_default();
    let own = launchers.into_iter().filter(|(_, its)| Some(its) != label.as_ref()).take(LAUNCHER_LIMIT);
    let activities = own.map(|(class, label)| Ok((class, localized(&files, &label)?))).collect::<io::Result<_>>()?;
    Ok(Labels { application, activities })
}

pub fn identity(apk: &File) -> io::Result<Identity> {
    let Manifest { package, version_name, version_code, shared_user, split, min_sdk, .. } = Manifest::read(apk)?;
    let text = |value: Option<Value>| -> io::Result<_> {
        Ok(value
            .map(|value| localized(std::slice::from_ref(apk), &value))
            .transpose()?
            .and_then(|mut text| text.remove("")))
    };
    Ok(Identity {
        package,
        version_name: text(version_name)?,
        version_code,
        shared_user: text(shared_user)?,
        split,
        min_sdk,
    })
}

fn localized(files: &[File], value: &Value) -> io::Result<Localized> {
    let mut text = match value {
        Value::Text(text) => [(String::new(), text.clone())].into(),
        Value::Reference(id) => table::resolve(files, *id)?,
        Value::Number(_) => Localized::new(),
    };
    text.values_mut().for_each(|text| *text = shorten(text.trim(), LABEL_LIMIT).into());
    text.retain(|_, text| !text.is_empty());
    Ok(text)
}

fn damaged(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what)
}

#[cfg(test)]
mod tests {
    use simulated_phone::apk::{self, Encoding};

    use super::*;

    const MANIFEST: apk::Manifest = apk::Manifest {
        package: "com.example.chat",
        version_code: 7,
        version_name: "1.2",
        launcher: ".Main",
        labels: &[("", "Chat"), ("fil", "Usap"), ("zh-CN", "聊天 💬")],
    };

    #[test]
    fn every_encoding_reads_back_and_no_damage_panics() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..400 {
            let offsets = random.choice([apk::Offsets::Wide, apk::Offsets::Narrow, apk::Offsets::Sparse]).unwrap();
            let [utf16, compact, deflated, aliased] = [(); 4].map(|()| random.bool());
            let mut bytes = apk::build_with(&MANIFEST, &[], Encoding { utf16, offsets, compact, deflated, aliased });
            std::fs::write(&file, &bytes).unwrap();
            let read = labels(file.path()).unwrap().application;
            assert!(
                read.iter().map(|(locale, text)| (&**locale, &**text)).eq(MANIFEST.labels.iter().copied()),
                "{read:?}"
            );
            let Identity { package, version_name, version_code, .. } = identity(file.as_file()).unwrap();
            assert_eq!((&*package, version_name.as_deref(), version_code), (MANIFEST.package, Some("1.2"), Some(7)));

            for _ in 0..random.usize(1..20) {
                let at = random.usize(..bytes.len());
                bytes[at] = random.choice([0, 1, 0x7f, 0x80, 0xff]).unwrap();
            }
            std::fs::write(&file, &bytes).unwrap();
            assert!(labels(file.path()).unwrap_or_default().all().all(|label| label.len() <= LABEL_LIMIT));
        }
    }
}
