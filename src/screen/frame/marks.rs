//! Draws on a picture: numbered boxes, and grey over what may not be seen.

use std::ops::Range;

use super::Canvas;

/// Each digit as five rows of three dots, from the top.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
/// The side of a dot: large enough to outlast JPEG.
const DOT: i32 = 3;
const LINE: i32 = 2;
const GREY: [u8; 3] = [128; 3];
const WHITE: [u8; 3] = [255; 3];
/// Dark enough for white digits. Neighbours differ, so a number is seen to belong to its box.
const COLOURS: [[u8; 3]; 5] = [[200, 0, 0], [0, 70, 200], [0, 110, 0], [150, 0, 170], [150, 80, 0]];

impl Canvas {
    /// Boxes each of `bounds` (left, top, right and bottom in the source's pixels), numbered from 1.
    /// Returns, for each, whether it is in the picture.
    pub fn mark(&mut self, bounds: &[[i32; 4]]) -> Vec<bool> {
        let boxes: Vec<_> = bounds.iter().map(|bounds| self.place(*bounds)).collect();
        let shown = || boxes.iter().enumerate().filter(|(_, (columns, rows))| !columns.is_empty() && !rows.is_empty());
        for (index, (columns, rows)) in shown() {
            let colour = COLOURS[index % COLOURS.len()];
            for y in [rows.start, rows.end - LINE] {
                self.fill(columns.clone(), y..y + LINE, colour);
            }
            for x in [columns.start, columns.end - LINE] {
                self.fill(x..x + LINE, rows.clone(), colour);
            }
        }
        // Numbers come last, so that no line crosses one.
        let (mut taken, mut drawn) = (Vec::new(), vec![false; bounds.len()]);
        for (index, (columns, rows)) in shown() {
            self.label(index, columns.start, rows.start, &mut taken);
            drawn[index] = true;
        }
        drawn
    }

    /// Paints over `bounds`, in the source's pixels, and over the pixels that shrinking has mixed them into.
    pub fn paint_over(&mut self, bounds: [i32; 4]) {
        let (columns, rows) = self.place(bounds);
        if columns.start < self.size.width as i32 && rows.start < self.size.height as i32 {
            self.fill(columns.start..columns.end + 1, rows.start..rows.end + 1, GREY);
        }
    }

    fn place(&self, [left, top, right, bottom]: [i32; 4]) -> (Range<i32>, Range<i32>) {
        let scaled = |value: i32, start: u32, from: u32, to: u32| {
            ((i64::from(value) - i64::from(start)) * i64::from(to) / i64::from(from)).clamp(0, to.into()) as i32
        };
        let x = |value| scaled(value, self.region.left, self.region.size.width, self.size.width);
        let y = |value| scaled(value, self.region.top, self.region.size.height, self.size.height);
        (x(left)..x(right), y(top)..y(bottom))
    }

    /// `taken` holds the left, top and right of the labels so far: a row and its first child share a corner.
    fn label(&mut self, index: usize, left: i32, top: i32, taken: &mut Vec<[i32; 3]>) {
        let number = (index + 1).to_string();
        let (width, height) = ((number.len() as i32 * 4 + 1) * DOT, 7 * DOT);
        let top = top.min(self.size.height as i32 - height);
        let mut left = left.min(self.size.width as i32 - width);
        while let Some([_, _, end]) =
            taken.iter().find(|[x, y, end]| (y - top).abs() < height && left < *end && *x < left + width)
        {
            left = *end;
        }
        taken.push([left, top, left + width]);
        self.fill(left..left + width, top..top + height, COLOURS[index % COLOURS.len()]);
        for (place, digit) in (0..).zip(number.bytes()) {
            for dot in (0..15).filter(|dot| DIGITS[usize::from(digit - b'0')] >> (14 - dot) & 1 == 1) {
                let (x, y) = (left + (1 + place * 4 + dot % 3) * DOT, top + (1 + dot / 3) * DOT);
                self.fill(x..x + DOT, y..y + DOT, WHITE);
            }
        }
    }

    fn fill(&mut self, columns: Range<i32>, rows: Range<i32>, colour: [u8; 3]) {
        let (width, height) = (self.size.width as i32, self.size.height as i32);
        let pixels = self.pixels.as_chunks_mut::<4>().0;
        for y in rows.start.max(0)..rows.end.min(height) {
            for x in columns.start.max(0)..columns.end.min(width) {
                pixels[(y * width + x) as usize][..3].copy_from_slice(&colour);
            }
        }
    }
}
