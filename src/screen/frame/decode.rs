//! Reads JPEG and PNG.

use std::io::Cursor;
use std::sync::{Mutex, PoisonError};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use super::raw::{check_size, rewrite};
use super::{Canvas, Encoding, Framing, Picture, Region, Size};
use crate::error::{Because, Result, bail};
use crate::text;

/// Room for a photo of 64 megapixels. A few kilobytes of PNG can claim far more.
const DECODED_LIMIT: u64 = 192 << 20;
const UNREADABLE: &str = "Cannot read the picture as JPEG or PNG";

/// Held while a picture is whole in memory, so that many calls at once cost no more than one.
static DECODING: Mutex<()> = Mutex::new(());

/// Any JPEG or PNG as an upright JPEG, sized for a model and without its metadata. It blocks.
pub fn for_model(encoded: &[u8], byte_limit: usize) -> Result<Picture> {
    let (canvas, orientation) = read(encoded, Framing::default(), |_| Ok(()))?;
    upright(canvas, orientation).encode(Encoding::Jpeg, byte_limit)
}

/// An encoded frame of the screen. It blocks.
pub fn decode(encoded: &[u8], framing: Framing) -> Result<Canvas> {
    Ok(read(encoded, framing, check_size)?.0)
}

fn read(encoded: &[u8], framing: Framing, check: fn(Size) -> Result<()>) -> Result<(Canvas, Orientation)> {
    let reader = ImageReader::new(Cursor::new(encoded)).with_guessed_format().because(UNREADABLE)?;
    let mut decoder = reader.into_decoder().because(UNREADABLE)?;
    let (width, height) = decoder.dimensions();
    let source = Size { width, height };
    check(source)?;
    // Sixteen bits a sample are converted to eight in a second buffer.
    let converted = match decoder.color_type() {
        ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => 0,
        _ => source.pixels() as u64 * 4,
    };
    let needed = decoder.total_bytes() + converted + coefficient_bytes(encoded, source).unwrap_or(0);
    if needed > DECODED_LIMIT || width.max(height) > u16::MAX.into() {
        let limit = text::size(DECODED_LIMIT);
        bail!("The picture is {source}, past the limit of {limit} to decode and 65535 px a side. Use a smaller copy.");
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);

    let _alone = DECODING.lock().unwrap_or_else(PoisonError::into_inner);
    let image = DynamicImage::from_decoder(decoder).because(UNREADABLE)?;
    let canvas = match image {
        DynamicImage::ImageLuma8(grey) => {
            Canvas::shrunk(source, framing, &grey, 1, |rows| rewrite(rows, |[level]| [level; 3]))
        }
        DynamicImage::ImageLumaA8(grey) => {
            Canvas::shrunk(source, framing, &grey, 2, |rows| rewrite(rows, |[y, alpha]| on_white([y, y, y, alpha])))
        }
        _ if image.has_alpha() => {
            Canvas::shrunk(source, framing, &image.into_rgba8(), 4, |rows| rewrite(rows, on_white))
        }
        _ => Canvas::shrunk(source, framing, &image.into_rgb8(), 3, |rows| rewrite(rows, |pixel| pixel)),
    };
    Ok((canvas?, orientation))
}

/// What a JPEG in several scans, such as a progressive one, needs beside its pixels: two bytes for each sample, kept
/// until the last scan. `None` for any other picture. The segments are those of ITU-T T.81, annex B.
fn coefficient_bytes(encoded: &[u8], size: Size) -> Option<u64> {
    let (mut rest, mut frame) = (encoded.strip_prefix(b"\xff\xd8")?, None);
    let in_first_scan = loop {
        // Decoders pass over stray bytes and padding between segments.
        rest = &rest[rest.windows(2).position(|pair| pair[0] == 0xff && (0xc0..0xff).contains(&pair[1]))?..];
        let ([_, marker, high, low], body) = rest.split_first_chunk()?;
        let (segment, after) = body.split_at_checked(usize::from(u16::from_be_bytes([*high, *low])).checked_sub(2)?)?;
        match marker {
            0xc0..=0xc2 => frame = Some((*marker == 0xc2, segment.get(6..)?.as_chunks::<3>().0)),
            0xda => break usize::from(*segment.first()?),
            _ => {}
        }
        rest = after;
    };
    let (is_progressive, components) = frame?;
    let samples = || components.iter().map(|[_, sampling, _]| u64::from(sampling >> 4) * u64::from(sampling & 15));
    let bytes = (2 * size.pixels() as u64 * samples().sum::<u64>()).checked_div(samples().max()?)?;
    (is_progressive || in_first_scan < components.len()).then_some(bytes)
}

/// Dark print on a transparent background would otherwise come out all black.
fn on_white([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    [red, green, blue].map(|value| u8::MAX - (u16::from(u8::MAX - value) * u16::from(alpha) / 255) as u8)
}

fn upright(canvas: Canvas, orientation: Orientation) -> Canvas {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let pixels = RgbaImage::from_raw(canvas.size.width, canvas.size.height, canvas.pixels);
    let mut image = DynamicImage::from(pixels.expect("a canvas holds all its pixels"));
    image.apply_orientation(orientation);
    let turned = |size: Size| match orientation {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => Size { width: size.height, height: size.width },
        _ => size,
    };
    let source = turned(canvas.source);
    let region = Region { left: 0, top: 0, size: source };
    Canvas { pixels: image.into_bytes(), size: turned(canvas.size), source, region }
}
