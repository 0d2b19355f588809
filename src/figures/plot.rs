//! A plot: its coordinates, marks, axes and heading.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::element::{DashedPathElement, Drawable};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontStyle, IntoFont, RGBAColor, RGBColor};
use plotters_backend::{BackendCoord, DrawingBackend, DrawingErrorKind};

use super::Theme;

/// Backends take whole coordinates. Drawing this much too large and scaling down keeps curves smooth.
pub const UNITS_PER_PX: f64 = 8.0;
const FONT_PX: f64 = 12.0;
const FONT: &str = "Inter, system-ui, sans-serif";

pub type Drawn<B> = Result<(), DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

/// In the plot's own coordinates.
pub type Point = (f64, f64);

/// What every figure is drawn on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sheet {
    pub theme: Theme,
    pub size_px: [f64; 2],
}

/// It is labelled with `(coordinate − zero) × factor`.
#[derive(Clone, Copy)]
pub struct Axis {
    pub zero: f64,
    pub factor: f64,
}

impl Axis {
    pub const PLAIN: Self = Self::scaled(1.0);

    pub const fn scaled(factor: f64) -> Self {
        Self { zero: 0.0, factor }
    }
}

/// The part of a figure inside its axes, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    const MARGINS_PX: [f64; 4] = [50.0, 28.0, 12.0, 24.0];

    /// Of a figure whose area is this large.
    pub fn outer_size([width, height]: [f64; 2]) -> [f64; 2] {
        let [left, top, right, bottom] = Self::MARGINS_PX;
        [width + left + right, height + top + bottom]
    }
    pub fn within([width, height]: [f64; 2]) -> Self {
        let [left, top, right, bottom] = Self::MARGINS_PX;
        Self {
            left,
            top,
            width: (width - left - right).max(1.0),
            height: (height - top - bottom).max(1.0),
        }
    }

    pub fn x_of(&self, view: &Range<f64>, frame: f64) -> f64 {
        self.left + self.width * (frame - view.start) / (view.end - view.start)
    }

    pub fn frame_at(&self, view: &Range<f64>, x_px: f64) -> f64 {
        view.start + (view.end - view.start) * (x_px - self.left) / self.width
    }
}

#[derive(Clone, Copy)]
pub enum Stroke {
    Solid,
    Dashed,
    Dotted,
}

/// An entry of the legend.
pub struct Key {
    pub label: &'static str,
    pub colour: RGBColor,
    pub stroke: Stroke,
}

pub struct Plot<'a, B> {
    backend: &'a mut B,
    sheet: Sheet,
    pub area: Area,
    view: Range<f64>,
    values: Range<f64>,
}

fn units(px: f64) -> i32 {
    (px * UNITS_PER_PX).round() as i32
}

fn coord([x, y]: [f64; 2]) -> BackendCoord {
    (units(x), units(y))
}

impl<'a, B: DrawingBackend> Plot<'a, B> {
    /// `view` runs from left to right, and `values` from bottom to top.
    pub fn new(backend: &'a mut B, sheet: Sheet, view: Range<f64>, values: Range<f64>) -> Self {
        Self { backend, sheet, area: Area::within(sheet.size_px), view, values }
    }

    fn px(&self, (frame, value): Point) -> [f64; 2] {
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        [
            self.area.x_of(&self.view, frame),
            self.area.top + self.area.height * (1.0 - share.clamp(-50.0, 50.0)),
        ]
    }

    /// Where points crowd into one pixel's width, only their top and bottom are kept.
    fn columns(&self, points: impl IntoIterator<Item = Point>) -> Vec<[[f64; 2]; 2]> {
        let mut columns: Vec<[[f64; 2]; 2]> = Vec::new();
        for point in points.into_iter().map(|point| self.px(point)) {
            match columns.last_mut() {
                Some([top, bottom]) if top[0].floor() == point[0].floor() => {
                    (top[1], bottom[1]) = (top[1].min(point[1]), bottom[1].max(point[1]));
                }
                _ => columns.push([point; 2]),
            }
        }
        columns
    }

    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: RGBAColor,
        width_px: f64,
        stroke: Stroke,
    ) -> Drawn<B> {
        let mut path: Vec<BackendCoord> =
            self.columns(points).into_iter().flatten().map(coord).collect();
        path.dedup();
        self.path(path, colour, width_px, stroke)
    }

    fn path(
        &mut self,
        path: Vec<BackendCoord>,
        colour: RGBAColor,
        width_px: f64,
        stroke: Stroke,
    ) -> Drawn<B> {
        let style = colour.stroke_width(units(width_px) as u32);
        let (dash_px, gap_px) = match stroke {
            _ if path.len() < 2 => return Ok(()),
            Stroke::Solid => return self.backend.draw_path(path, &style),
            Stroke::Dashed => (4.5, 3.5),
            Stroke::Dotted => {
                return path.iter().try_for_each(|&point| {
                    self.backend.draw_circle(point, units(width_px) as u32, &colour, true)
                });
            }
        };
        DashedPathElement::new([(); 0], units(dash_px), units(gap_px), style).draw(
            path.into_iter(),
            self.backend,
            (0, 0),
        )
    }

    /// Fills between two values at each frame.
    pub fn band(
        &mut self,
        spans: impl Iterator<Item = (f64, [f64; 2])>,
        colour: RGBAColor,
    ) -> Drawn<B> {
        let columns =
            self.columns(spans.flat_map(|(frame, ends)| ends.map(|value| (frame, value))));
        let outline = columns
            .iter()
            .map(|column| column[0])
            .chain(columns.iter().rev().map(|column| column[1]));
        self.backend.fill_polygon(outline.map(coord), &colour)
    }

    pub fn dot(&mut self, point: Point, radius_px: f64, colour: RGBAColor) -> Drawn<B> {
        self.backend.draw_circle(coord(self.px(point)), units(radius_px) as u32, &colour, true)
    }

    /// An upright stroke through a point.
    pub fn tick(&mut self, point: Point, half_px: f64, colour: RGBAColor) -> Drawn<B> {
        let [x, y] = self.px(point);
        self.path(
            vec![coord([x, y - half_px]), coord([x, y + half_px])],
            colour,
            1.5,
            Stroke::Solid,
        )
    }

    /// Tints the whole height over some frames, and returns where that starts and ends on screen.
    pub fn shade(
        &mut self,
        frames: Range<f64>,
        colour: RGBAColor,
    ) -> Result<Range<f64>, DrawingErrorKind<B::ErrorType>> {
        let Area { left, top, width, height } = self.area;
        let [start, end] = [frames.start, frames.end]
            .map(|f| self.area.x_of(&self.view, f).clamp(left, left + width));
        self.backend.draw_rect(coord([start, top]), coord([end, top + height]), &colour, true)?;
        Ok(start..end)
    }

    /// A line that may turn back on itself.
    pub fn curve(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: RGBAColor,
        width_px: f64,
        stroke: Stroke,
    ) -> Drawn<B> {
        let mut path: Vec<BackendCoord> =
            points.into_iter().map(|point| coord(self.px(point))).collect();
        path.dedup();
        self.path(path, colour, width_px, stroke)
    }

    pub fn polygon(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: RGBAColor,
    ) -> Drawn<B> {
        let outline: Vec<BackendCoord> =
            points.into_iter().map(|point| coord(self.px(point))).collect();
        self.backend.fill_polygon(outline, &colour)
    }

    /// Centred on a point, or this far above it.
    pub fn label(&mut self, text: &str, point: Point, above_px: f64, colour: RGBColor) -> Drawn<B> {
        let [x, y] = self.px(point);
        self.text(text, [x, y - above_px], HPos::Center, colour, FontStyle::Normal)
    }

    pub fn text(
        &mut self,
        text: &str,
        place_px: [f64; 2],
        align: HPos,
        colour: RGBColor,
        weight: FontStyle,
    ) -> Drawn<B> {
        let font = (FONT, FONT_PX * UNITS_PER_PX, weight).into_font().color(&colour);
        self.backend.draw_text(text, &font.pos(Pos::new(align, VPos::Center)), coord(place_px))
    }

    /// Covers whatever ran outside the axes, then draws them.
    pub fn finish(
        &mut self,
        title: &str,
        keys: &[Key],
        unit: &str,
        [across, up]: [Axis; 2],
    ) -> Drawn<B> {
        let Area { left, top, width, height } = self.area;
        let (right, bottom, [outer_right, outer_bottom]) =
            (left + width, top + height, self.sheet.size_px);
        let theme = self.sheet.theme;
        for [corner, opposite] in [
            [[0.0, 0.0], [outer_right, top]],
            [[0.0, bottom], [outer_right, outer_bottom]],
            [[0.0, 0.0], [left, outer_bottom]],
            [[right, 0.0], [outer_right, outer_bottom]],
        ] {
            self.backend.draw_rect(coord(corner), coord(opposite), &theme.paper, true)?;
        }
        let rule = theme.faint_ink.mix(0.6);
        self.path(
            [[left, top], [left, bottom], [right, bottom]].map(coord).into(),
            rule,
            1.0,
            Stroke::Solid,
        )?;

        for (value, label) in ticks(&self.values, up, height / 30.0) {
            let y = self.px((0.0, value))[1];
            self.path(vec![coord([left - 4.0, y]), coord([left, y])], rule, 1.0, Stroke::Solid)?;
            self.text(&label, [left - 7.0, y], HPos::Right, theme.faint_ink, FontStyle::Normal)?;
        }
        for (frame, label) in ticks(&self.view, across, width / 70.0) {
            let x = self.area.x_of(&self.view, frame);
            self.path(
                vec![coord([x, bottom]), coord([x, bottom + 4.0])],
                rule,
                1.0,
                Stroke::Solid,
            )?;
            if x + text_width_px(&label) / 2.0 < outer_right - text_width_px(unit) - 14.0 {
                self.text(
                    &label,
                    [x, bottom + 14.0],
                    HPos::Center,
                    theme.faint_ink,
                    FontStyle::Normal,
                )?;
            }
        }
        self.text(unit, [right, bottom + 14.0], HPos::Right, theme.faint_ink, FontStyle::Normal)?;
        self.heading(title, keys)
    }

    fn heading(&mut self, title: &str, keys: &[Key]) -> Drawn<B> {
        let (theme, y) = (self.sheet.theme, self.area.top / 2.0 - 1.0);
        self.text(title, [4.0, y], HPos::Left, theme.ink, FontStyle::Bold)?;
        let key_width = |key: &Key| 34.0 + text_width_px(key.label);
        let mut x =
            self.area.left + self.area.width + 10.0 - keys.iter().map(key_width).sum::<f64>();
        if x < 12.0 + 1.05 * text_width_px(title) {
            return Ok(());
        }
        for key in keys {
            self.path(
                vec![coord([x, y]), coord([x + 16.0, y])],
                key.colour.into(),
                2.0,
                key.stroke,
            )?;
            self.text(key.label, [x + 21.0, y], HPos::Left, theme.faint_ink, FontStyle::Normal)?;
            x += key_width(key);
        }
        Ok(())
    }
}

/// An estimate. In a browser, plotters measures text by laying out the page, which is slow.
fn text_width_px(text: &str) -> f64 {
    0.52 * FONT_PX * text.chars().count() as f64
}

/// Round labels, each with the coordinate that it stands at.
fn ticks(range: &Range<f64>, Axis { zero, factor }: Axis, most: f64) -> Vec<(f64, String)> {
    let [a, b] = [range.start, range.end].map(|end| (end - zero) * factor);
    let shown = RangedCoordf64::from(a.min(b)..a.max(b));
    let points = shown.key_points((most as usize).max(3));
    let step = points.get(1).map_or(0.01, |second| second - points[0]);
    let decimals = (-libm::log10(step * 1.001)).ceil().max(0.0) as usize;
    let label =
        |point: f64| format!("{:.decimals$}", if point.abs() < step / 2.0 { 0.0 } else { point });
    points.iter().map(|&point| (point / factor + zero, label(point).replace('-', "−"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_in_the_unit_shown() {
        // Frames 0 to 100, which are 400 to 500 of an input at 4,000 frames/s.
        let labelled = ticks(&(-0.5..100.5), Axis { zero: -400.0, factor: 0.25 }, 4.0);
        assert_eq!(labelled, [(0.0, "100".into()), (40.0, "110".into()), (80.0, "120".into())]);
    }
}
