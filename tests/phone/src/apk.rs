//! Writes small APKs: a binary manifest and a resource table as ResourceTypes.h lays them out, in a ZIP archive.

use std::io::Read;
use std::path::Path;

const NONE: u32 = u32::MAX;
const REFERENCE: u8 = 0x01;
const STRING: u8 = 0x03;
const INTEGER: u8 = 0x10;
/// The second entry of the first type. The third is what it refers to, when it is an alias.
const APP_NAME: u32 = 0x7f01_0001;
/// Android's attributes. They come first in the pool, in the order of the resource map.
const ATTRIBUTES: [(&str, u32); 6] = [
    ("label", 0x0101_0001),
    ("name", 0x0101_0003),
    ("sharedUserId", 0x0101_000b),
    ("minSdkVersion", 0x0101_020c),
    ("versionCode", 0x0101_021b),
    ("versionName", 0x0101_021c),
];
/// The first entry's name tells the simulated `pm` what it installs, which spares it a parser of its own.
const MARK: &str = "assets/simulated/";
const ANDROID: &str = "http://schemas.android.com/apk/res/android";

#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    pub package: &'a str,
    pub version_code: u32,
    pub version_name: &'a str,
    /// The class of its entry in the launcher, or empty for none.
    pub launcher: &'a str,
    /// By locale, such as `zh-CN`. The default is under the empty one.
    pub labels: &'a [(&'a str, &'a str)],
}

pub enum Extra<'a> {
    SharedUser(&'a str),
    /// Makes it the split of this name, such as `config.x86`.
    Split(&'a str),
    MinSdk(u32),
    /// A further entry in the launcher: its class and its label.
    Launcher(&'a str, &'a str),
}

/// The forms that aapt2 chooses among.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    pub utf16: bool,
    pub offsets: Offsets,
    pub compact: bool,
    pub deflated: bool,
    /// The label is a reference to another string.
    pub aliased: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Offsets {
    #[default]
    Wide,
    Narrow,
    Sparse,
}

pub fn build(manifest: &Manifest) -> Vec<u8> {
    build_with(manifest, &[], Encoding::default())
}

pub fn build_with(manifest: &Manifest, extras: &[Extra], encoding: Encoding) -> Vec<u8> {
    let split = extras.iter().find_map(|extra| if let Extra::Split(name) = extra { Some(*name) } else { None });
    let files = [
        (format!("{MARK}{}/{}/{}", manifest.package, manifest.version_code, split.unwrap_or_default()), Vec::new()),
        ("AndroidManifest.xml".into(), xml(manifest, extras, encoding)),
        ("resources.arsc".into(), table(manifest, encoding)),
    ];
    zip(&files, encoding.deflated)
}

/// What is installed as `split_config.LANGUAGE.apk`, beside `base.apk`.
pub fn language_split(manifest: &Manifest, labels: &[(&str, &str)]) -> Vec<u8> {
    build(&Manifest { labels, launcher: "", ..*manifest })
}

/// The package, version code and split of an APK that was built here. A base's split is empty.
pub fn identify(path: &Path) -> Option<(String, u32, String)> {
    let mut start = Vec::new();
    std::fs::File::open(path).ok()?.take(512).read_to_end(&mut start).ok()?;
    let name = start.get(30..)?.get(..usize::from(u16::from_le_bytes([start[26], start[27]])))?;
    let (package, rest) = str::from_utf8(name).ok()?.strip_prefix(MARK)?.split_once('/')?;
    let (version, split) = rest.split_once('/')?;
    Some((package.into(), version.parse().ok()?, split.into()))
}

fn halves(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn chunk(kind: u16, header: &[u8], body: &[u8]) -> Vec<u8> {
    let header_size = 8 + header.len();
    [&halves(&[kind, header_size as u16]), &words(&[(header_size + body.len()) as u32]), header, body].concat()
}

fn value(kind: u8, data: u32) -> Vec<u8> {
    [vec![8, 0, 0, kind], words(&[data])].concat()
}

fn pool(strings: &[&str], utf16: bool) -> Vec<u8> {
    let length =
        |length: usize| if length < 0x80 { vec![length as u8] } else { (length as u16 | 0x8000).to_be_bytes().into() };
    let (mut offsets, mut data) = (Vec::new(), Vec::new());
    for string in strings {
        offsets.push(data.len() as u32);
        let units: Vec<u16> = string.encode_utf16().collect();
        data.extend(match utf16 {
            true => halves(&[&[units.len() as u16], &units[..], &[0]].concat()),
            false => {
                let bytes: Vec<u8> = units.iter().flat_map(|unit| modified_utf8(*unit)).collect();
                [length(units.len()), length(bytes.len()), bytes, vec![0]].concat()
            }
        });
    }
    let count = strings.len() as u32;
    let header = words(&[count, 0, if utf16 { 0 } else { 1 << 8 }, 28 + count * 4, 0]);
    chunk(0x0001, &header, &[words(&offsets), padded(data)].concat())
}

/// As aapt2 writes it: each half of a surrogate pair takes three bytes.
fn modified_utf8(unit: u16) -> Vec<u8> {
    match char::from_u32(unit.into()) {
        Some(character) => character.to_string().into(),
        None => vec![0xed, 0x80 | (unit >> 6 & 0x3f) as u8, 0x80 | (unit & 0x3f) as u8],
    }
}

enum Typed<'a> {
    Text(&'a str),
    Other(u8, u32),
}

struct Xml<'a> {
    strings: Vec<&'a str>,
    nodes: Vec<u8>,
}

impl<'a> Xml<'a> {
    fn index(&mut self, text: &'a str) -> u32 {
        if !self.strings.contains(&text) {
            self.strings.push(text);
        }
        self.strings.iter().position(|known| *known == text).expect("it was just added") as u32
    }

    fn node(&mut self, kind: u16, body: &[u8]) {
        self.nodes.extend(chunk(kind, &words(&[1, NONE]), body));
    }

    fn element(&mut self, name: &'a str, attributes: &[(&'a str, Typed<'a>)], children: impl FnOnce(&mut Self)) {
        let name = words(&[NONE, self.index(name)]);
        let mut body = [name.clone(), halves(&[20, 20, attributes.len() as u16, 0, 0, 0])].concat();
        for (key, typed) in attributes {
            let namespace = if ["package", "split"].contains(key) { NONE } else { self.index(ANDROID) };
            let (raw, kind, data) = match *typed {
                Typed::Text(text) => (self.index(text), STRING, self.index(text)),
                Typed::Other(kind, data) => (NONE, kind, data),
            };
            body.extend([words(&[namespace, self.index(key), raw]), value(kind, data)].concat());
        }
        self.node(0x0102, &body);
        children(self);
        self.node(0x0103, &name);
    }

    fn launcher(&mut self, attributes: &[(&'a str, Typed<'a>)]) {
        self.element("activity", attributes, |xml| {
            xml.element("intent-filter", &[], |xml| {
                xml.element("action", &[("name", Typed::Text("android.intent.action.MAIN"))], |_| ());
                xml.element("category", &[("name", Typed::Text("android.intent.category.LAUNCHER"))], |_| ());
            });
        });
    }
}

fn xml(manifest: &Manifest, extras: &[Extra], encoding: Encoding) -> Vec<u8> {
    let mut xml = Xml { strings: ATTRIBUTES.map(|(name, _)| name).into(), nodes: Vec::new() };
    let mut root = Vec::new();
    for extra in extras {
        match extra {
            Extra::SharedUser(user) => root.push(("sharedUserId", Typed::Text(user))),
            Extra::Split(name) => root.push(("split", Typed::Text(name))),
            _ => {}
        }
    }
    root.extend([
        ("versionCode", Typed::Other(INTEGER, manifest.version_code)),
        ("versionName", Typed::Text(manifest.version_name)),
        ("package", Typed::Text(manifest.package)),
    ]);
    let namespace = words(&[xml.index("android"), xml.index(ANDROID)]);
    xml.node(0x0100, &namespace);
    xml.element("manifest", &root, |xml| {
        for extra in extras {
            if let Extra::MinSdk(level) = extra {
                xml.element("uses-sdk", &[("minSdkVersion", Typed::Other(INTEGER, *level))], |_| ());
            }
        }
        xml.element("application", &[("label", Typed::Other(REFERENCE, APP_NAME))], |xml| {
            if !manifest.launcher.is_empty() {
                xml.launcher(&[("name", Typed::Text(manifest.launcher))]);
            }
            for extra in extras {
                if let Extra::Launcher(class, label) = extra {
                    xml.launcher(&[("label", Typed::Text(label)), ("name", Typed::Text(class))]);
                }
            }
        });
    });
    xml.node(0x0101, &namespace);
    let map = chunk(0x0180, &[], &words(&ATTRIBUTES.map(|(_, id)| id)));
    chunk(0x0003, &[], &[pool(&xml.strings, encoding.utf16), map, xml.nodes].concat())
}

fn table(manifest: &Manifest, encoding: Encoding) -> Vec<u8> {
    const HEADER_SIZE: u32 = 288;
    const VARIES_BY_LOCALE: u32 = 4;
    let (types, keys) = (pool(&["string"], true), pool(&["about", "app_name", "brand"], encoding.utf16));
    let mut name = halves(&Vec::from_iter(manifest.package.encode_utf16()));
    name.resize(256, 0);
    let header = [words(&[0x7f]), name, words(&[HEADER_SIZE, 0, HEADER_SIZE + types.len() as u32, 0, 0])].concat();
    let mut body = [types, keys, chunk(0x0202, &words(&[1, 3]), &words(&[VARIES_BY_LOCALE; 3]))].concat();
    let mut strings = vec!["About"];
    for (locale, label) in manifest.labels {
        strings.push(label);
        let (label, is_default) = ((STRING, strings.len() as u32 - 1), locale.is_empty());
        let about = is_default.then_some((STRING, 0));
        let entries = match encoding.aliased {
            true => [about, is_default.then_some((REFERENCE, APP_NAME + 1)), Some(label)],
            false => [about, Some(label), None],
        };
        body.extend(type_chunk(locale, entries, encoding));
    }
    chunk(0x0002, &words(&[1]), &[pool(&strings, encoding.utf16), chunk(0x0200, &header, &body)].concat())
}

fn type_chunk(locale: &str, entries: [Option<(u8, u32)>; 3], encoding: Encoding) -> Vec<u8> {
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for (key, entry) in (0..).zip(entries) {
        let offset = entry.map(|_| data.len() as u16);
        index.extend(match encoding.offsets {
            Offsets::Wide => words(&[offset.map_or(NONE, u32::from)]),
            Offsets::Narrow => halves(&[offset.map_or(0xffff, |offset| offset / 4)]),
            Offsets::Sparse => offset.map(|offset| halves(&[key, offset / 4])).unwrap_or_default(),
        });
        data.extend(entry.into_iter().flat_map(|(kind, data)| match encoding.compact {
            true => [halves(&[key, u16::from(kind) << 8 | 0x08]), words(&[data])].concat(),
            false => [halves(&[8, 0]), words(&[key.into()]), value(kind, data)].concat(),
        }));
    }
    let (flags, count) = match encoding.offsets {
        Offsets::Wide => (0, 3),
        Offsets::Sparse => (1, index.len() as u32 / 4),
        Offsets::Narrow => (2, 3),
    };
    let (index, config) = (padded(index), config(locale));
    let header = [vec![1, flags, 0, 0], words(&[count, (20 + config.len() + index.len()) as u32]), config].concat();
    chunk(0x0201, &header, &[index, data].concat())
}

fn config(locale: &str) -> Vec<u8> {
    let mut config = words(&[64]);
    config.resize(64, 0);
    for (part, at) in locale.split_terminator('-').zip([8, 10]) {
        let packed = match *part.as_bytes() {
            [first, second] => [first, second],
            _ => {
                (part.bytes().rev().fold(0, |bits, letter| bits << 5 | u16::from(letter - b'a')) | 0x8000).to_be_bytes()
            }
        };
        config[at..at + 2].copy_from_slice(&packed);
    }
    config
}

pub fn zip(files: &[(String, Vec<u8>)], deflated: bool) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in files {
        let length = u16::try_from(bytes.len()).expect("a small file");
        // One final block that is not compressed is a whole deflate stream.
        let stored = if deflated { [&[1], &halves(&[length, !length])[..], bytes].concat() } else { bytes.clone() };
        let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        let crc = !bytes.iter().fold(NONE, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), shift));
        let common = [
            halves(&[20, 0, if deflated { 8 } else { 0 }, 0, 0x21]),
            words(&[crc, stored.len() as u32, length.into()]),
            halves(&[name.len() as u16, 0]),
        ]
        .concat();
        let place = [halves(&[0, 0, 0]), words(&[0, archive.len() as u32])].concat();
        directory.extend([b"PK\x01\x02\x14\0", &common[..], &place, name.as_bytes()].concat());
        archive.extend([b"PK\x03\x04", &common[..], name.as_bytes(), &stored].concat());
    }
    let (count, sizes) = (files.len() as u16, words(&[directory.len() as u32, archive.len() as u32]));
    [archive, directory, b"PK\x05\x06".into(), halves(&[0, 0, count, count]), sizes, vec![0, 0]].concat()
}
