//! A rectangle of values, stored row by row.

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid<T> {
    width: usize,
    height: usize,
    values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    /// # Panics
    /// If `values` does not hold `width × height` items.
    pub fn new(width: usize, height: usize, values: Vec<T>) -> Self {
        assert_eq!(values.len(), width * height, "a grid must be full");
        Self { width, height, values }
    }

    pub fn filled(width: usize, height: usize, value: T) -> Self {
        Self::new(width, height, vec![value; width * height])
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self::new(width, height, values)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.values[y * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.height).map(|y| self.row(y))
    }

    pub fn map<U: Copy>(&self, convert: impl Fn(T) -> U) -> Grid<U> {
        Grid::new(self.width, self.height, self.values.iter().map(|&v| convert(v)).collect())
    }

    pub fn zip_with<U: Copy, V: Copy>(&self, other: &Grid<U>, join: impl Fn(T, U) -> V) -> Grid<V> {
        let pairs = self.values.iter().zip(&other.values);
        Grid::new(self.width, self.height, pairs.map(|(&a, &b)| join(a, b)).collect())
    }

    pub fn cropped(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        Self::from_fn(columns.len(), rows.len(), |x, y| self[(columns.start + x, rows.start + y)])
    }

    pub fn mirrored(&self) -> Self {
        Self::from_fn(self.width, self.height, |x, y| self[(self.width - 1 - x, y)])
    }

    pub fn turned_clockwise(&self) -> Self {
        Self::from_fn(self.height, self.width, |x, y| self[(y, self.height - 1 - x)])
    }
}

impl<T: Copy + Into<f32>> Grid<T> {
    /// Bilinear interpolation. Pixel centres lie on whole numbers, and the border repeats.
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let y = y.clamp(0.0, (self.height - 1) as f32);
        let above = y as usize;
        let below = (above + 1).min(self.height - 1);
        let [a, b] = [above, below].map(|row| super::stats::interpolate(self.row(row), x));
        a + (y - above as f32) * (b - a)
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clockwise_turn_brings_the_bottom_row_to_the_left() {
        let grid = Grid::new(3, 2, vec![1, 2, 3, 4, 5, 6]);
        assert_eq!(grid.turned_clockwise(), Grid::new(2, 3, vec![4, 1, 5, 2, 6, 3]));
    }

    #[test]
    fn sampling_is_exact_on_a_plane_and_repeats_the_border() {
        let plane = Grid::from_fn(4, 4, |x, y| (2 * x + 10 * y) as f32);
        assert_eq!(plane.sample(1.25, 2.5), 27.5);
        assert_eq!(plane.sample(-3.0, 9.0), 30.0);
    }
}
