//! An option's value as people write it: `"8000"` for 8000, `yes` for true, `"a, b"` for a list.
//!
//! A variable has no type but text, so all sources are read alike, by the type of the option's field.

use std::fmt::Display;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use serde::de::value::{Error, SeqDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use crate::text::{choose, switch};

#[derive(Clone, Copy)]
pub struct Written<'a>(pub &'a str);

impl Written<'_> {
    pub fn as_switch(self) -> Option<bool> {
        switch(self.0).or(match &*self.0.trim().to_ascii_lowercase() {
            "y" | "t" => Some(true),
            "n" | "f" => Some(false),
            _ => None,
        })
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_u64(self.0.trim().parse().map_err(|_| Error::custom("give a whole number"))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Written<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.0.trim())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.as_switch().ok_or_else(|| Error::custom("give true or false"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.0.split(',').filter(|item| !item.trim().is_empty()).map(Written)))
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct map
        struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Written<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn read<'de, D: Deserializer<'de>, T, E: Display>(
    from: D,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    parse(&String::deserialize(from)?).map_err(D::Error::custom)
}

pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    read(from, str::parse)
}

pub fn choice<'de, D: Deserializer<'de>, T: ValueEnum>(from: D) -> Result<T, D::Error> {
    let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
    let names = values.iter().flat_map(|value| value.get_name_and_aliases());
    read(from, |text| T::from_str(choose("value", text, names).map_err(|error| error.to_string())?, true))
}

pub fn address<'de, D: Deserializer<'de>>(from: D) -> Result<IpAddr, D::Error> {
    read(from, super::address)
}

pub fn confirm_seconds<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    read(from, super::confirm_seconds)
}

pub fn path<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PathBuf>, D::Error> {
    read(from, super::path).map(Some)
}
