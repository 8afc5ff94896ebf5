//! Crops and shrinks a picture as its rows arrive, so that no more than a band of it is ever held.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::{Canvas, Framing, Size};
use crate::error::{Because, Result};

/// Small enough to stay in a core's cache between the read and the resize.
const BAND_BYTES: usize = 256 << 10;

pub struct Shrinker {
    canvas: Canvas,
    resizer: Resizer,
    filter: FilterType,
    /// How many source rows, beyond its own, a shrunk row draws on at each side.
    reach: f64,
    /// The source's rows from `first_held` up to `received`, then room for more.
    band: Vec<u8>,
    first_held: u32,
    received: u32,
    /// How many rows of the canvas are drawn.
    drawn: u32,
}

impl Shrinker {
    pub fn new(source: Size, framing: Framing) -> Result<Self> {
        let region = framing.region(source)?;
        let size = framing.target(region.size);
        let factor = (region.size.width / size.width).max(1);
        let is_whole = region.size.divided(factor.into()) == size;
        let scale = f64::from(region.size.height) / f64::from(size.height);
        let (filter, reach) = if is_whole { (FilterType::Box, 0.0) } else { (FilterType::Hamming, scale / 2.0) };
        let canvas = Canvas { pixels: Vec::with_capacity(size.pixels() * 4), size, source, region };
        Ok(Self {
            canvas,
            resizer: Resizer::new(),
            filter,
            reach,
            band: Vec::new(),
            first_held: 0,
            received: 0,
            drawn: 0,
        })
    }

    /// Room for the next rows, as RGBA; `None` after the last. Fill it, then call [`Self::take_rows`].
    pub fn next_rows(&mut self) -> Option<&mut [u8]> {
        let start = self.bytes_of(self.received - self.first_held);
        let end = start + self.bytes_of(self.rows_wanted());
        if self.band.len() < end {
            self.band.resize(end, 0);
        }
        (start < end).then(|| &mut self.band[start..end])
    }

    pub fn take_rows(&mut self) -> Result<()> {
        self.received += self.rows_wanted();
        let height = self.canvas.size.height;
        let ready = (self.drawn..height).find(|row| self.last_needed(row + 1) > self.received).unwrap_or(height);
        if ready > self.drawn {
            let Canvas { size, region, .. } = self.canvas;
            if region.size == (Size { width: size.width * 2, height: size.height * 2 }) {
                self.halve(ready);
            } else {
                self.draw(ready)?;
            }
            self.drawn = ready;
        }
        let keep = if ready == height { self.received } else { self.first_needed(ready).min(self.received) };
        let kept = self.bytes_of(keep - self.first_held)..self.bytes_of(self.received - self.first_held);
        self.band.copy_within(kept, 0);
        self.first_held = keep;
        Ok(())
    }

    /// Call it once [`Self::next_rows`] gives `None`.
    pub fn finish(self) -> Canvas {
        self.canvas
    }

    fn draw(&mut self, until: u32) -> Result<()> {
        let Canvas { size, source, region, .. } = self.canvas;
        let rows = self.last_needed(until) - self.first_held;
        let top = self.edge(self.drawn) - f64::from(self.first_held);
        let bottom = (self.edge(until) - f64::from(self.first_held)).min(rows.into());
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(self.filter)).use_alpha(false);
        let options = options.crop(region.left.into(), top, region.size.width.into(), bottom - top);

        let start = self.canvas.pixels.len();
        self.canvas.pixels.resize(until as usize * size.width as usize * 4, 0);
        let failed = "Cannot shrink the picture";
        let from = TypedImageRef::<U8x4>::from_buffer(source.width, rows, &self.band[..self.bytes_of(rows)]);
        let to = TypedImage::from_buffer(size.width, until - self.drawn, &mut self.canvas.pixels[start..]);
        self.resizer.resize_typed(&from.because(failed)?, &mut to.because(failed)?, &options).because(failed)?;
        Ok(())
    }

    /// What most screens need, in half the time of the general filter.
    fn halve(&mut self, until: u32) {
        let (stride, Canvas { size, region, .. }) = (self.bytes_of(1), &self.canvas);
        let (top, left, length) = (region.top, region.left as usize * 4, size.width as usize * 8);
        for row in self.drawn..until {
            let start = self.bytes_of(top + row * 2 - self.first_held) + left;
            let [upper, lower] = [start, start + stride].map(|at| self.band[at..at + length].as_chunks::<8>().0);
            let drawn = self.canvas.pixels.len();
            self.canvas.pixels.resize(drawn + length / 2, 0);
            for (pixel, (upper, lower)) in
                self.canvas.pixels[drawn..].as_chunks_mut().0.iter_mut().zip(upper.iter().zip(lower))
            {
                *pixel = mean(u64::from_le_bytes(*upper), u64::from_le_bytes(*lower)).to_le_bytes();
            }
        }
    }

    /// Where in the source the top of a canvas row lies. A binary fraction, so that sums of edges are exact.
    fn edge(&self, row: u32) -> f64 {
        const STEPS: u64 = 1 << 16;
        let Canvas { size, region, .. } = self.canvas;
        let steps = u64::from(row) * u64::from(region.size.height) * STEPS / u64::from(size.height);
        f64::from(region.top) + steps as f64 / STEPS as f64
    }

    fn first_needed(&self, row: u32) -> u32 {
        (self.edge(row) - self.reach) as u32
    }

    /// The source row before which lies all that the canvas's rows before `row` draw on.
    fn last_needed(&self, row: u32) -> u32 {
        ((self.edge(row) + self.reach).ceil() as u32).min(self.canvas.source.height)
    }

    fn rows_wanted(&self) -> u32 {
        ((BAND_BYTES / self.bytes_of(1)).max(1) as u32).min(self.canvas.source.height - self.received)
    }

    fn bytes_of(&self, rows: u32) -> usize {
        rows as usize * self.canvas.source.width as usize * 4
    }
}

/// The mean of two pairs of pixels, in all channels at once. One step rounds up and the other down.
fn mean(upper: u64, lower: u64) -> u32 {
    const CARRIES: u64 = 0xfefe_fefe_fefe_fefe;
    let columns = (upper | lower) - (((upper ^ lower) & CARRIES) >> 1);
    let (left, right) = (columns as u32, (columns >> 32) as u32);
    (left & right) + (((left ^ right) & CARRIES as u32) >> 1)
}
