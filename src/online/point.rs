//! A point on the Earth. GPS gives it in WGS-84 and AMap in GCJ-02, which lie some hundred metres apart in China.

use std::fmt::{self, Display};

use crate::error::{Result, bail};
use crate::text::{fold, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    latitude: f64,
    longitude: f64,
    is_gcj: bool,
}

impl Point {
    pub fn gps(latitude: f64, longitude: f64) -> Self {
        Self { latitude, longitude, is_gcj: false }
    }

    /// `None` if it is no pair of numbers, and so may be a place's name.
    ///
    /// A label names the coordinate system. Without one, longitude first means AMap's and latitude first means GPS,
    /// as their users write them. A first number over `largest_latitude` is taken for a longitude.
    pub fn parse(written: &str, largest_latitude: f64) -> Result<Option<Self>> {
        let text = fold(written).replace("wgs 84", "wgs84").replace("wgs-84", "wgs84").replace("gcj-02", "gcj02");
        let words = text.split([' ', ',', ':', ';', '(', ')', '[', ']']).filter(|word| !word.is_empty());
        let (labels, numbers): (Vec<_>, Vec<_>) =
            words.partition(|word| ["gcj02", "wgs84", "gps", "latitude", "longitude"].contains(word));
        let [Ok(first), Ok(second)] = numbers.iter().map(|word| word.parse::<f64>()).collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let is_gcj = labels.first().map_or(first.abs() > largest_latitude, |label| *label == "gcj02");
        let longitude_is_first = labels.first() == Some(&"longitude")
            || first.abs() > largest_latitude
            || (is_gcj && second.abs() <= largest_latitude);
        let (latitude, longitude) = if longitude_is_first { (second, first) } else { (first, second) };
        if !(latitude.abs() <= 90.0 && longitude.abs() <= 180.0) {
            bail!(
                "{} is no point on the Earth. Give one as a result shows it, or as latitude,longitude.",
                quoted(written)
            );
        }
        Ok(Some(Self { latitude, longitude, is_gcj }))
    }

    /// From AMap's own `longitude,latitude`.
    pub(super) fn from_amap(text: &str) -> Option<Self> {
        let (longitude, latitude) = text.split_once(',')?;
        Some(Self { latitude: latitude.trim().parse().ok()?, longitude: longitude.trim().parse().ok()?, is_gcj: true })
    }

    pub(super) fn for_amap(self) -> String {
        let Self { latitude, longitude, is_gcj } = self;
        let (latitude, longitude) =
            if is_gcj { (latitude, longitude) } else { undrift_gps::wgs_to_gcj(latitude, longitude) };
        format!("{longitude:.6},{latitude:.6}")
    }

    /// Latitude and longitude.
    pub(super) fn in_wgs(self) -> (f64, f64) {
        if self.is_gcj {
            undrift_gps::gcj_to_wgs(self.latitude, self.longitude)
        } else {
            (self.latitude, self.longitude)
        }
    }
}

/// In the form that [`Point::parse`] reads.
impl Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_gcj {
            true => write!(formatter, "gcj02:{}", self.for_amap()),
            false => write!(formatter, "wgs84:{:.6},{:.6}", self.latitude, self.longitude),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_shown_point_reads_back() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let degrees =
                |random: &mut fastrand::Rng, most: i32| f64::from(random.i32(-most * 1000..=most * 1000)) / 1000.0;
            let point = Point {
                latitude: degrees(&mut random, 60),
                longitude: degrees(&mut random, 180),
                is_gcj: random.bool(),
            };
            for largest_latitude in [60.0, 90.0] {
                assert_eq!(Point::parse(&point.to_string().to_uppercase(), largest_latitude).unwrap(), Some(point));
            }
        }
    }
}
