//! Pictures: from a raw frame or an encoded file to what a model is shown.

mod canvas;
mod decode;
mod marks;
mod raw;
mod shrink;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

pub use canvas::{Canvas, Darkness};
pub use decode::{decode, for_model};
pub use raw::{Header, HeaderLength, PixelFormat};
pub use shrink::Shrinker;

use crate::error::{Result, bail};

/// No frame may have a longer side.
pub const FRAME_LIMIT: u32 = 8192;
/// Claude refuses a longer side once a request holds many pictures.
pub const PICTURE_LIMIT: u32 = 2000;

// Past any of these three, some provider shrinks a picture again, and points read from it miss.
const LONG_SIDE: f64 = 1568.0;
const SHORT_SIDE: f64 = 768.0;
const AREA: f64 = 1_150_000.0;

/// The long side that a screen is brought to when no whole factor suits it.
const USUAL_SIDE: f64 = 1280.0;
/// Small print is lost on a screen shrunk below this.
const LEGIBLE_SIDE: f64 = 900.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A part of a picture, in its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub left: u32,
    pub top: u32,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Jpeg,
    Png,
}

/// Which part of a picture is wanted, and how large.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    /// Left, top, right and bottom. What lies outside the picture is left out.
    pub crop: Option<[i32; 4]>,
    /// The longest side, in place of the size that suits every provider.
    pub max_side: Option<u32>,
}

#[derive(Debug)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub mime_type: &'static str,
    pub size: Size,
    /// The size of the whole original.
    pub source: Size,
    /// The part of the original that it shows.
    pub region: Region,
}

impl Size {
    fn long_side(self) -> f64 {
        self.width.max(self.height).into()
    }

    fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    fn divided(self, factor: f64) -> Self {
        // The addend keeps 2400 / (2400 / 1280) from coming to 1279.
        let side = |length: u32| ((f64::from(length) / factor.max(1.0) + 1e-6) as u32).max(1);
        Self { width: side(self.width), height: side(self.height) }
    }
}

impl Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl Framing {
    fn region(&self, source: Size) -> Result<Region> {
        let Some([left, top, right, bottom]) = self.crop else { return Ok(Region { left: 0, top: 0, size: source }) };
        let within = |value: i32, most: u32| value.max(0).unsigned_abs().min(most);
        let (left, top) = (within(left, source.width), within(top, source.height));
        let (right, bottom) = (within(right, source.width), within(bottom, source.height));
        if left >= right || top >= bottom {
            bail!("The region holds no part of the {source} screen. Give left, top, right, bottom in device pixels.");
        }
        Ok(Region { left, top, size: Size { width: right - left, height: bottom - top } })
    }

    fn target(&self, shown: Size) -> Size {
        let long = shown.long_side();
        if let Some(side) = self.max_side {
            return shown.divided(long / f64::from(side.clamp(1, PICTURE_LIMIT)));
        }
        let least = (long / LONG_SIDE).max((shown.pixels() as f64 / AREA).sqrt());
        if self.crop.is_some() {
            return shown.divided(least);
        }
        let least = least.max(f64::from(shown.width.min(shown.height)) / SHORT_SIDE);
        // A whole factor is the sharpest and the quickest.
        let whole = least.ceil();
        shown.divided(if long / whole >= LEGIBLE_SIDE { whole } else { least.max(long / USUAL_SIDE) })
    }
}
