//! The chunks and string pools of Android's binary resources, as ResourceTypes.h defines them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::damaged;

pub const STRING_POOL: u16 = 0x0001;
pub const TYPE_STRING: u8 = 0x03;
/// Units read of one string.
const STRING_LIMIT: usize = 1024;

/// Reading forwards is cheap; going back may cost a pass over all that comes before.
pub trait Source {
    fn read(&mut self, at: u64, length: usize) -> io::Result<Vec<u8>>;

    fn number(&mut self, at: u64, width: usize) -> io::Result<u32> {
        Ok(field(&self.read(at, width)?, 0, width))
    }
}

impl Source for &[u8] {
    fn read(&mut self, at: u64, length: usize) -> io::Result<Vec<u8>> {
        let bytes = usize::try_from(at).ok().and_then(|at| self.get(at..)?.get(..length));
        bytes.map(<[u8]>::to_vec).ok_or_else(|| damaged("a part lies past the end of its file"))
    }
}

/// A little-endian number. A structure ends early where its later fields are zero.
pub fn field(bytes: &[u8], at: usize, width: usize) -> u32 {
    bytes.iter().skip(at).take(width).rev().fold(0, |number, byte| number << 8 | u32::from(*byte))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Reference(u32),
    Number(u32),
}

impl Value {
    /// A value of any type but a string.
    pub fn of(kind: u8, data: u32) -> Self {
        const REFERENCE: u8 = 0x01;
        const DYNAMIC_REFERENCE: u8 = 0x07;
        if matches!(kind, REFERENCE | DYNAMIC_REFERENCE) { Self::Reference(data) } else { Self::Number(data) }
    }
}

pub struct Chunk {
    pub kind: u16,
    pub start: u64,
    pub body: u64,
    pub end: u64,
}

impl Chunk {
    pub fn read(source: &mut impl Source, start: u64) -> io::Result<Self> {
        let head = source.read(start, 8)?;
        let (header_size, size) = (u64::from(field(&head, 2, 2)), u64::from(field(&head, 4, 4)));
        if header_size < 8 || size < header_size {
            return Err(damaged("a chunk has an impossible size"));
        }
        Ok(Self { kind: field(&head, 0, 2) as u16, start, body: start + header_size, end: start + size })
    }

    /// Its header, after the eight bytes that all chunks have.
    pub fn header(&self, source: &mut impl Source) -> io::Result<Vec<u8>> {
        source.read(self.start + 8, (self.body - self.start - 8) as usize)
    }
}

pub struct Pool {
    count: u32,
    offsets: u64,
    strings: u64,
    is_utf8: bool,
}

impl Pool {
    pub fn read(source: &mut impl Source, chunk: &Chunk) -> io::Result<Self> {
        const UTF8_FLAG: u32 = 1 << 8;
        let header = chunk.header(source)?;
        let (is_utf8, strings) =
            (field(&header, 8, 4) & UTF8_FLAG != 0, chunk.start + u64::from(field(&header, 12, 4)));
        Ok(Self { count: field(&header, 0, 4), offsets: chunk.body, strings, is_utf8 })
    }

    /// Reads them in one pass. An index that the pool lacks is left out.
    pub fn strings(&self, source: &mut impl Source, indexes: &BTreeSet<u32>) -> io::Result<BTreeMap<u32, String>> {
        let mut places = BTreeMap::<u32, Vec<u32>>::new();
        for index in indexes.range(..self.count) {
            places.entry(source.number(self.offsets + u64::from(*index) * 4, 4)?).or_default().push(*index);
        }
        let mut strings = BTreeMap::new();
        for (offset, indexes) in places {
            let text = self.string_at(source, self.strings + u64::from(offset))?;
            strings.extend(indexes.into_iter().map(|index| (index, text.clone())));
        }
        Ok(strings)
    }

    pub fn string(&self, source: &mut impl Source, index: u32) -> io::Result<Option<String>> {
        Ok(self.strings(source, &[index].into())?.remove(&index))
    }

    fn string_at(&self, source: &mut impl Source, mut at: u64) -> io::Result<String> {
        let width = if self.is_utf8 { 1 } else { 2 };
        // One unit, or two if the first has its high bit set.
        let mut length = || -> io::Result<usize> {
            let mut unit = || source.number(at, width).inspect(|_| at += width as u64);
            let (first, high_bit) = (unit()?, 1 << (8 * width - 1));
            let length = if first & high_bit == 0 { first } else { (first ^ high_bit) << (8 * width) | unit()? };
            Ok((length as usize).min(STRING_LIMIT))
        };
        let units = length()?;
        if self.is_utf8 {
            let bytes = length()?;
            // aapt2 writes Java's modified UTF-8 (androidfw/Util.cpp), and aapt plain UTF-8. This reads both.
            return Ok(simd_cesu8::mutf8::decode_lossy(&source.read(at, bytes)?).into_owned());
        }
        let units: Vec<u16> = source.read(at, units * 2)?.chunks(2).map(|unit| field(unit, 0, 2) as u16).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}
