//! resources.arsc: finds one string in all its languages. A table can be tens of megabytes, so it is only skimmed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;

use super::chunk::{Chunk, Pool, STRING_POOL, Source, TYPE_STRING, Value, field};
use super::zip::Entry;
use super::{Localized, damaged, locale};

const SIZE_LIMIT: u64 = 256 << 20;
const CHUNK_LIMIT: usize = 100_000;
/// Resources looked up for one text: a reference may lead to another, or back to itself.
const LOOKUP_LIMIT: usize = 8;
const PACKAGE: u16 = 0x0200;
const TYPE: u16 = 0x0201;

/// `files` are a base APK and its splits.
pub fn resolve(files: &[File], id: u32) -> io::Result<Localized> {
    let tables = files.iter().filter_map(|file| Entry::open(file, "resources.arsc", SIZE_LIMIT).transpose());
    let mut tables = tables.collect::<io::Result<Vec<_>>>()?;
    let mut text = Localized::new();
    // Each with the locale in which it was referred to, if not the default.
    let mut pending = vec![(id, String::new())];
    for _ in 0..LOOKUP_LIMIT {
        let Some((id, within)) = pending.pop() else { break };
        let mut values = BTreeMap::new();
        for table in tables.iter_mut().rev() {
            values.extend(look_up(table, id)?);
        }
        if !within.is_empty() {
            values =
                values.remove(&within).or_else(|| values.remove("")).map(|value| (within, value)).into_iter().collect();
        }
        for (locale, value) in values {
            match value {
                Value::Text(found) => drop(text.entry(locale).or_insert(found)),
                Value::Reference(id) => pending.push((id, locale)),
                Value::Number(_) => {}
            }
        }
    }
    Ok(text)
}

/// The resource's first value in each locale.
fn look_up(table: &mut Entry, id: u32) -> io::Result<BTreeMap<String, Value>> {
    let [package_id, type_id, ..] = id.to_be_bytes();
    let root = Chunk::read(table, 0)?;
    let (mut at, mut pool, mut found) = (root.body, None, BTreeMap::new());
    for count in 0.. {
        if at >= root.end {
            break;
        } else if count == CHUNK_LIMIT {
            return Err(damaged("its resource table has too many parts"));
        }
        let chunk = Chunk::read(table, at)?;
        at = chunk.end;
        match chunk.kind {
            STRING_POOL if pool.is_none() => pool = Some(Pool::read(table, &chunk)?),
            PACKAGE if field(&chunk.header(table)?, 0, 4) == u32::from(package_id) => at = chunk.body,
            TYPE => {
                let header = chunk.header(table)?;
                if header.first() == Some(&type_id)
                    && let Some(locale) = locale::of_config(header.get(12..).unwrap_or_default())
                    && !found.contains_key(&locale)
                    && let Some(value) = entry(table, &chunk, &header, id as u16)?
                {
                    found.insert(locale, value);
                }
            }
            _ => {}
        }
    }
    let indexes: BTreeSet<u32> =
        found.values().filter(|(kind, _)| *kind == TYPE_STRING).map(|(_, data)| *data).collect();
    let strings = pool.map(|pool| pool.strings(table, &indexes)).transpose()?.unwrap_or_default();
    let value = |kind, data| match kind {
        TYPE_STRING => strings.get(&data).cloned().map(Value::Text),
        _ => Some(Value::of(kind, data)),
    };
    Ok(found.into_iter().filter_map(|(locale, (kind, data))| Some((locale, value(kind, data)?))).collect())
}

/// The type and data of a type chunk's entry, if it has that entry and it is a plain value.
fn entry(table: &mut Entry, chunk: &Chunk, header: &[u8], index: u16) -> io::Result<Option<(u8, u32)>> {
    const SPARSE: u32 = 0x01;
    const OFFSET16: u32 = 0x02;
    const COMPLEX: u32 = 0x01;
    const COMPACT: u32 = 0x08;
    let (form, count, index) = (field(header, 1, 1), field(header, 4, 4), u32::from(index));
    let offset = if form & SPARSE != 0 {
        let pairs = table.read(chunk.body, count.min(1 << 16) as usize * 4)?;
        pairs.chunks(4).find(|pair| field(pair, 0, 2) == index).map(|pair| field(pair, 2, 2) * 4)
    } else if index >= count {
        None
    } else if form & OFFSET16 != 0 {
        Some(table.number(chunk.body + u64::from(index) * 2, 2)?)
            .filter(|offset| *offset != 0xffff)
            .map(|offset| offset * 4)
    } else {
        Some(table.number(chunk.body + u64::from(index) * 4, 4)?).filter(|offset| *offset != u32::MAX)
    };
    let Some(offset) = offset else { return Ok(None) };
    let at = chunk.start + u64::from(field(header, 8, 4)) + u64::from(offset);
    // Going back in a compressed table costs a whole pass, and a forged one could ask for that in every chunk.
    let index_end = chunk.body + u64::from(count) * if form & (SPARSE | OFFSET16) == OFFSET16 { 2 } else { 4 };
    if at < index_end || at + 8 > chunk.end {
        return Err(damaged("a resource lies outside its chunk"));
    }
    let entry = table.read(at, 8)?;
    let (size, flags) = (u64::from(field(&entry, 0, 2)), field(&entry, 2, 2));
    if flags & COMPACT != 0 {
        return Ok(Some((entry[3], field(&entry, 4, 4))));
    }
    if flags & COMPLEX != 0 || size < 8 || at + size + 8 > chunk.end {
        return Ok(None);
    }
    let value = table.read(at + size, 8)?;
    Ok(Some((value[3], field(&value, 4, 4))))
}
