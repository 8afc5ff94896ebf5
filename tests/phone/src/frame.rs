//! Pictures of the screen, and the forms in which `screencap` writes them.

use std::io::Cursor;

use serde::{Deserialize, Serialize};

use crate::ui::WindowKind;
use crate::{Fault, Phone, Rect, State, View};

/// Android's numbers for them are the discriminants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PixelFormat {
    Rgba8888 = 1,
    Rgbx8888 = 2,
    Rgb888 = 3,
    Rgb565 = 4,
    Bgra8888 = 5,
    RgbaFp16 = 22,
    Rgba1010102 = 43,
    /// A vendor's own, which only `screencap -p` can make sense of.
    Vendor = 0x7fa3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub width: i32,
    pub height: i32,
    pub rgba: Vec<u8>,
}

const BLACK: [u8; 4] = [0, 0, 0, 255];

impl Frame {
    pub fn black((width, height): (i32, i32)) -> Self {
        Self { width, height, rgba: BLACK.repeat((width * height) as usize) }
    }

    /// Reads a PNG file, or a raw RGBA frame with either header.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        if bytes.starts_with(b"\x89PNG") {
            return Self::decode_png(bytes).map_err(|error| format!("the PNG is damaged: {error}"));
        }
        let field = |at: usize| bytes.get(at..at + 4).map_or(0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]));
        let pixels = (field(0) as usize * field(4) as usize).saturating_mul(4);
        match bytes.len().checked_sub(pixels) {
            Some(header @ (12 | 16)) => {
                Ok(Self { width: field(0) as i32, height: field(4) as i32, rgba: bytes[header..].to_vec() })
            }
            _ => Err("the picture is neither a PNG nor a raw RGBA frame".into()),
        }
    }

    fn decode_png(bytes: &[u8]) -> Result<Self, png::DecodingError> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut samples = vec![0; reader.output_buffer_size().ok_or(png::DecodingError::LimitsExceeded)?];
        let info = reader.next_frame(&mut samples)?;
        let pixels = samples.chunks_exact(info.color_type.samples());
        let rgba = pixels.flat_map(|p| if p.len() < 3 { [p[0], p[0], p[0], 255] } else { [p[0], p[1], p[2], 255] });
        Ok(Self { width: info.width as i32, height: info.height as i32, rgba: rgba.collect() })
    }

    pub fn pixel(&self, x: i32, y: i32) -> [u8; 3] {
        let at = (y * self.width + x) as usize * 4;
        [self.rgba[at], self.rgba[at + 1], self.rgba[at + 2]]
    }

    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.rgba)).expect("encode a PNG");
        file
    }

    /// The frame as `screencap` writes it at this API level.
    pub fn raw(&self, format: PixelFormat, api: u32) -> Vec<u8> {
        let mut raw = header((self.width, self.height), format, api);
        let pixels = self.rgba.as_chunks::<4>().0.iter();
        match format {
            PixelFormat::Rgba8888 => raw.extend_from_slice(&self.rgba),
            PixelFormat::Rgbx8888 => raw.extend(pixels.flat_map(|&[r, g, b, _]| [r, g, b, 0])),
            PixelFormat::Rgb888 => raw.extend(pixels.flat_map(|&[r, g, b, _]| [r, g, b])),
            PixelFormat::Bgra8888 => raw.extend(pixels.flat_map(|&[r, g, b, a]| [b, g, r, a])),
            PixelFormat::Vendor => raw.extend(pixels.flat_map(|&[r, g, b, a]| [a, !g, !b, !r])),
            PixelFormat::RgbaFp16 => raw.extend(pixels.flatten().flat_map(|&channel| half(channel).to_le_bytes())),
            PixelFormat::Rgb565 => raw.extend(pixels.flat_map(|pixel| {
                let [r, g, b, _] = pixel.map(u16::from);
                (((r >> 3) << 11) | ((g >> 2) << 5) | (b >> 3)).to_le_bytes()
            })),
            PixelFormat::Rgba1010102 => raw.extend(pixels.flat_map(|pixel| {
                let [r, g, b, _] = pixel.map(|channel| u32::from(channel) * 1023 / 255);
                (r | (g << 10) | (b << 20) | (3 << 30)).to_le_bytes()
            })),
        }
        raw
    }

    pub(crate) fn fill(&mut self, area: Rect, colour: [u8; 4]) {
        let Some(area) = area.intersect(Rect::new(0, 0, self.width, self.height)) else { return };
        let row = colour.repeat(area.width() as usize);
        for y in area.top..area.bottom {
            let start = (y * self.width + area.left) as usize * 4;
            self.rgba[start..start + row.len()].copy_from_slice(&row);
        }
    }

    fn draw(&mut self, view: &View) {
        if let Some([r, g, b]) = view.colour() {
            self.fill(view.bounds, [r, g, b, 255]);
        }
        view.children.iter().for_each(|child| self.draw(child));
    }
}

/// Width, height and format, and from Android 8.1 the colour space, here sRGB.
pub(crate) fn header((width, height): (i32, i32), format: PixelFormat, api: u32) -> Vec<u8> {
    let fields = [width, height, format as i32, 1];
    fields[..if api >= 27 { 4 } else { 3 }].iter().flat_map(|field| field.to_le_bytes()).collect()
}

/// A channel as a half-precision float from 0 to 1.
fn half(channel: u8) -> u16 {
    let bits = (f32::from(channel) / 255.0).to_bits();
    if channel == 0 { 0 } else { ((bits >> 13) - ((127 - 15) << 10)) as u16 }
}

impl Phone {
    /// What the lit panel shows, each view a box of its own colour. `None` when a secure window forbids the capture.
    pub fn frame(&self) -> Option<Frame> {
        let state = self.state();
        let secure = self.strikes(&state, Fault::SecureWindow);
        if secure && state.api < 33 {
            return None;
        }
        let mut frame = Frame::black(state.size());
        if self.strikes(&state, Fault::NoisyFrame) {
            fastrand::Rng::with_seed(state.changes).fill(&mut frame.rgba);
            frame.rgba.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 255);
        } else if state.ui.awake && !self.strikes(&state, Fault::BlackFrame) {
            self.paint(&state, secure, &mut frame);
        }
        Some(frame)
    }

    fn paint(&self, state: &State, secure: bool, frame: &mut Frame) {
        if let Some(picture) = self.next_picture(state).filter(|_| !secure) {
            frame.rgba = std::fs::read(picture).expect("read a replayed picture");
            return;
        }
        for window in self.windows_of(state).iter().rev() {
            if !(secure && window.kind == WindowKind::Application) {
                frame.fill(window.root.bounds, [250, 250, 250, 255]);
                match state.display.legible {
                    true => frame.sketch(&window.root, state.display.dpi() / 50),
                    false => frame.draw(&window.root),
                }
            }
        }
    }
}
