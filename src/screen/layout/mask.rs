//! Which parts of the screen are taken. One bit stands for each cell of the grid that the rectangles' edges make,
//! so the cost of a rectangle is bounded by the size of the screen, however many others there are.

use std::ops::Range;

use crate::screen::Rect;

pub struct Mask {
    xs: Vec<i32>,
    ys: Vec<i32>,
    words_per_row: usize,
    bits: Vec<u64>,
}

impl Mask {
    /// An empty mask, on which these rectangles can be painted and tested.
    pub fn new(rects: impl IntoIterator<Item = Rect>) -> Self {
        let (mut xs, mut ys) = (Vec::new(), Vec::new());
        for rect in rects.into_iter().filter(|rect| !rect.is_empty()) {
            xs.extend([rect.left, rect.right]);
            ys.extend([rect.top, rect.bottom]);
        }
        for edges in [&mut xs, &mut ys] {
            edges.sort_unstable();
            edges.dedup();
        }
        let words_per_row = xs.len().div_ceil(64);
        Self { bits: vec![0; words_per_row * ys.len()], xs, ys, words_per_row }
    }

    pub fn paint(&mut self, rect: Rect) {
        for (word, bits) in self.words(rect) {
            self.bits[word] |= bits;
        }
    }

    pub fn is_taken(&self, rect: Rect) -> bool {
        self.words(rect).all(|(word, bits)| self.bits[word] & bits == bits)
    }

    fn words(&self, rect: Rect) -> impl Iterator<Item = (usize, u64)> + use<> {
        let (columns, rows) = (cells(&self.xs, rect.left, rect.right), cells(&self.ys, rect.top, rect.bottom));
        let words = if columns.is_empty() { 0..0 } else { columns.start / 64..columns.end.div_ceil(64) };
        let words_per_row = self.words_per_row;
        words.flat_map(move |word| {
            let from = columns.start.saturating_sub(word * 64);
            let to = (columns.end - word * 64).min(64);
            let bits = (u64::MAX >> (64 - (to - from))) << from;
            rows.clone().map(move |row| (row * words_per_row + word, bits))
        })
    }

    /// The free rectangle whose shorter side is longest: where a finger has most room.
    pub fn roomiest(&self) -> Option<Rect> {
        let room = |rect: Rect| (rect.width().min(rect.height()), rect.area());
        let mut best = Rect::default();
        // For each column, where the free stretch that reaches the present row begins.
        let mut tops = vec![*self.ys.first()?; self.xs.len()];
        let mut rising: Vec<(i32, i32)> = Vec::new();
        for (row, &bottom) in self.ys[1..].iter().enumerate() {
            for (column, &x) in self.xs.iter().enumerate() {
                let taken = self.bits[row * self.words_per_row + column / 64] >> (column % 64) & 1 == 1;
                if taken || column + 1 == self.xs.len() {
                    tops[column] = bottom;
                }
                let mut left = x;
                while let Some((start, top)) = rising.pop_if(|(_, top)| *top <= tops[column]) {
                    best = std::cmp::max_by_key(Rect::new(start, top, x, bottom), best, |&rect| room(rect));
                    left = start;
                }
                rising.push((left, tops[column]));
            }
            rising.clear();
        }
        (!best.is_empty()).then_some(best)
    }
}

fn cells(edges: &[i32], from: i32, to: i32) -> Range<usize> {
    edges.partition_point(|&edge| edge < from)..edges.partition_point(|&edge| edge < to)
}
