//! AndroidManifest.xml, in its binary form.

use std::fs::File;
use std::io;

use super::chunk::{Chunk, Pool, STRING_POOL, Source, TYPE_STRING, Value, field};
use super::damaged;
use super::zip::Entry;

const SIZE_LIMIT: u64 = 8 << 20;
const RESOURCE_MAP: u16 = 0x0180;
const START_ELEMENT: u16 = 0x0102;
const NONE: u32 = u32::MAX;

// Android's attributes go by their ids: shrinkers drop their names.
const LABEL: u32 = 0x0101_0001;
const NAME: u32 = 0x0101_0003;
const SHARED_USER_ID: u32 = 0x0101_000b;
const MIN_SDK_VERSION: u32 = 0x0101_020c;
const VERSION_CODE: u32 = 0x0101_021b;
const VERSION_NAME: u32 = 0x0101_021c;

#[derive(Default)]
pub struct Manifest {
    pub package: String,
    pub split: Option<String>,
    pub min_sdk: Option<u32>,
    pub version_code: Option<u32>,
    pub version_name: Option<Value>,
    pub shared_user: Option<Value>,
    pub label: Option<Value>,
    /// The class and label of each launcher entry that has a label.
    pub launchers: Vec<(String, Value)>,
}

struct Element<'a> {
    document: &'a [u8],
    pool: &'a Pool,
    /// The resource id of each of the pool's first strings.
    ids: &'a [u8],
    body: &'a [u8],
}

impl Manifest {
    pub fn read(apk: &File) -> io::Result<Self> {
        let entry = Entry::open(apk, "AndroidManifest.xml", SIZE_LIMIT)?;
        let mut entry = entry.ok_or_else(|| damaged("it has no AndroidManifest.xml"))?;
        let mut document = &entry.read(0, entry.length as usize)?[..];
        let root = Chunk::read(&mut document, 0)?;
        let (mut manifest, mut activity) = (Self::default(), None);
        let (mut at, mut pool, mut ids) = (root.body, None, Vec::new());
        while at < root.end {
            let chunk = Chunk::read(&mut document, at)?;
            let mut body = || document.read(chunk.body, (chunk.end - chunk.body) as usize);
            match (chunk.kind, &pool) {
                (STRING_POOL, _) => pool = Some(Pool::read(&mut document, &chunk)?),
                (RESOURCE_MAP, _) => ids = body()?,
                (START_ELEMENT, Some(pool)) => {
                    let body = body()?;
                    manifest.take(&Element { document, pool, ids: &ids, body: &body }, &mut activity);
                }
                _ => {}
            }
            at = chunk.end;
        }
        if manifest.package.is_empty() { Err(damaged("its manifest names no package")) } else { Ok(manifest) }
    }

    /// `activity` is the one whose intent filters follow.
    fn take(&mut self, element: &Element, activity: &mut Option<(String, Value)>) {
        let name =
            || element.attribute(NAME).and_then(|name| if let Value::Text(name) = name { Some(name) } else { None });
        match element.string(field(element.body, 4, 4)).as_deref() {
            Some("manifest") if self.package.is_empty() => {
                self.package = element.plain("package").unwrap_or_default();
                self.split = element.plain("split").filter(|split| !split.is_empty());
                self.version_name = element.attribute(VERSION_NAME);
                self.shared_user = element.attribute(SHARED_USER_ID);
                if let Some(Value::Number(code)) = element.attribute(VERSION_CODE) {
                    self.version_code = Some(code);
                }
            }
            Some("uses-sdk") => {
                if let Some(Value::Number(level)) = element.attribute(MIN_SDK_VERSION) {
                    self.min_sdk = Some(level);
                }
            }
            Some("application") => self.label = element.attribute(LABEL),
            Some("activity" | "activity-alias") => *activity = name().zip(element.attribute(LABEL)),
            Some("receiver" | "service" | "provider" | "queries") => *activity = None,
            Some("category") if name().as_deref() == Some("android.intent.category.LAUNCHER") => {
                self.launchers.extend(activity.take());
            }
            _ => {}
        }
    }
}

impl Element<'_> {
    /// Each is a namespace, a name, a raw value and a typed value.
    fn attributes(&self) -> impl Iterator<Item = &[u8]> {
        let [start, size, count] = [8, 10, 12].map(|at| field(self.body, at, 2) as usize);
        self.body.get(start..).unwrap_or_default().chunks_exact(size.max(20)).take(count)
    }

    fn attribute(&self, id: u32) -> Option<Value> {
        let id_of = |name: u32| field(self.ids, (name as usize).saturating_mul(4), 4);
        let attribute = self.attributes().find(|attribute| id_of(field(attribute, 4, 4)) == id)?;
        match (attribute[15], field(attribute, 16, 4)) {
            (TYPE_STRING, index) => self.string(index).map(Value::Text),
            (kind, data) => Some(Value::of(kind, data)),
        }
    }

    /// An attribute with no namespace: by its name and its raw value, as Android reads it.
    fn plain(&self, name: &str) -> Option<String> {
        let mut plain = self.attributes().filter(|attribute| field(attribute, 0, 4) == NONE);
        let attribute = plain.find(|attribute| self.string(field(attribute, 4, 4)).as_deref() == Some(name))?;
        self.string(field(attribute, 8, 4)).or_else(|| self.string(field(attribute, 16, 4)))
    }

    fn string(&self, index: u32) -> Option<String> {
        self.pool.string(&mut { self.document }, index).ok()?
    }
}
