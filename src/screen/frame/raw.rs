//! The frames that `screencap` writes: little-endian width, height, format and, from Android 8.1, colour space.

use super::{FRAME_LIMIT, Size};
use crate::error::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    Rgba8888,
    Rgb888,
    Rgb565,
    Bgra8888,
    Rgba1010102,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderLength {
    Short = 12,
    Long = 16,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub size: Size,
    pub format: PixelFormat,
    /// What the fourth word suggests. Only the frame's length can confirm it: a clear pixel reads as a colour space.
    pub length: HeaderLength,
}

impl Header {
    /// `None` when these bytes start no frame in a format known here.
    pub fn parse(bytes: &[u8; 16]) -> Result<Option<Self>> {
        let [width, height, format, fourth] = std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
        let format = match format {
            1 | 2 => PixelFormat::Rgba8888,
            3 => PixelFormat::Rgb888,
            4 => PixelFormat::Rgb565,
            5 => PixelFormat::Bgra8888,
            43 => PixelFormat::Rgba1010102,
            _ => return Ok(None),
        };
        let size = Size { width, height };
        check_size(size)?;
        let length = if fourth <= u8::MAX.into() { HeaderLength::Long } else { HeaderLength::Short };
        Ok(Some(Self { size, format, length }))
    }
}

pub(super) fn check_size(size: Size) -> Result<()> {
    if ![size.width, size.height].iter().all(|side| (1..=FRAME_LIMIT).contains(side)) {
        bail!("The frame is {size}, and a side must be 1 to {FRAME_LIMIT} px. Read the screen with get_ui_dump.");
    }
    Ok(())
}

impl PixelFormat {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgb565 => 2,
            Self::Rgb888 => 3,
            Self::Rgba8888 | Self::Bgra8888 | Self::Rgba1010102 => 4,
        }
    }

    /// Turns pixels of this format, packed at the start of `rows`, into RGBA that fills it. Alpha means nothing.
    pub fn expand(self, rows: &mut [u8]) {
        match self {
            Self::Rgba8888 => {}
            Self::Bgra8888 => rewrite(rows, |[blue, green, red, _]| [red, green, blue]),
            Self::Rgb888 => rewrite(rows, |pixel| pixel),
            Self::Rgb565 => rewrite(rows, |pixel| {
                let bits = u32::from(u16::from_le_bytes(pixel));
                [(bits >> 11) * 255 / 31, (bits >> 5 & 63) * 255 / 63, (bits & 31) * 255 / 31].map(|value| value as u8)
            }),
            Self::Rgba1010102 => rewrite(rows, |pixel| [2, 12, 22].map(|low| (u32::from_le_bytes(pixel) >> low) as u8)),
        }
    }
}

/// Works from the end, so that no pixel is overwritten before it is read.
pub(super) fn rewrite<const N: usize>(rows: &mut [u8], colour: impl Fn([u8; N]) -> [u8; 3]) {
    for index in (0..rows.len() / 4).rev() {
        let [red, green, blue] = colour(rows.as_chunks().0[index]);
        rows.as_chunks_mut().0[index] = [red, green, blue, u8::MAX];
    }
}
