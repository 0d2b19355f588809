//! The head from the side: traced contours, the model, the centerline and the tubes.

use kurbo::{Affine, Point, Rect, Vec2};
use plotters::style::{Color, RGBColor};
use plotters_backend::DrawingBackend;

use crate::base::curve;
use crate::contours::{Articulator, Shape};
use crate::figures::plot::{Area, Axis, Drawn, Key, Plot, Sheet, Stroke};
use crate::figures::theme;
use crate::tract::airway::Airway;
use crate::tract::fit::TonguePoint;
use crate::tract::model::Model;

/// A 90% interval, in standard deviations.
const BAND_DEVIATIONS: f64 = 1.645;

/// What is in view, in the units of the contours. Both axes have the same scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// At least this is shown.
    pub bounds: Rect,
    /// As in a picture's pixels.
    pub is_y_down: bool,
}

impl Viewport {
    pub fn around(points: impl IntoIterator<Item = Point>, is_y_down: bool) -> Self {
        let bounds = points
            .into_iter()
            .map(|point| Rect::from_points(point, point))
            .reduce(|a, b| a.union(b))
            .unwrap_or_default();
        let margin = 0.05 * bounds.width().max(bounds.height()).max(1.0);
        Self { bounds: bounds.inflate(margin, margin), is_y_down }
    }

    /// To pixels from the figure's top left.
    pub fn to_screen(self, size_px: [f64; 2]) -> Affine {
        let Area { left, top, width, height } = Area::within(size_px);
        let scale = (width / self.bounds.width()).min(height / self.bounds.height());
        Affine::translate(-self.bounds.center().to_vec2())
            .then_scale_non_uniform(scale, if self.is_y_down { scale } else { -scale })
            .then_translate(Vec2::new(left + width / 2.0, top + height / 2.0))
    }

    fn plot<B: DrawingBackend>(self, backend: &mut B, sheet: Sheet) -> Plot<'_, B> {
        let (area, to_units) =
            (Area::within(sheet.size_px), self.to_screen(sheet.size_px).inverse());
        let [low, high] = [(area.left, area.top + area.height), (area.left + area.width, area.top)]
            .map(|px| to_units * Point::from(px));
        Plot::new(backend, sheet, low.x..high.x, low.y..high.y)
    }
}

pub struct Sagittal<'a> {
    pub title: &'a str,
    pub unit: &'a str,
    pub viewport: Viewport,
    /// Each with its name, in the viewport's units.
    pub traced: Vec<(&'a str, &'a [Point])>,
    /// Shows every point, each contour's name, and its first point larger.
    pub shows_points: bool,
    pub is_over_film: bool,
    /// From the standard position to the viewport's units, for all that follows.
    pub placement: Affine,
    pub model: Option<&'a Shape>,
    /// Of the model's tongue, if it was fitted.
    pub certainty: &'a [TonguePoint],
    pub airway: Option<&'a Airway>,
}

impl Sagittal<'_> {
    pub fn draw<B: DrawingBackend>(&self, backend: &mut B, sheet: Sheet) -> Drawn<B> {
        let plot = &mut self.viewport.plot(backend, sheet);
        let colours = if self.is_over_film { theme::Theme::DARK } else { sheet.theme };
        let mut keys = Vec::new();
        let mut key = |label, colour, stroke| keys.push(Key { label, colour, stroke });
        if let Some(airway) = self.airway {
            self.draw_airway(plot, airway, colours.flow)?;
            key("tubes", sheet.theme.flow, Stroke::Solid);
        }
        for &(name, points) in &self.traced {
            plot.curve(
                points.iter().map(|&point| point.into()),
                colours.ink.into(),
                1.5,
                Stroke::Solid,
            )?;
            for (k, &point) in
                points.iter().enumerate().filter(|_| self.shows_points || points.len() == 1)
            {
                plot.dot(
                    point.into(),
                    if k == 0 { 4.0 } else { 2.2 },
                    if k == 0 { colours.sides[1] } else { colours.ink }.into(),
                )?;
            }
            if let Some(&middle) = points.get(points.len() / 2).filter(|_| self.shows_points) {
                plot.label(&format!("{name:.24}"), middle.into(), 11.0, colours.sides[1])?;
            }
        }
        if !self.traced.is_empty() {
            key("traced", sheet.theme.ink, Stroke::Solid);
        }
        if let Some(model) = self.model {
            self.draw_model(plot, model, colours.model)?;
            key("model", sheet.theme.model, Stroke::Solid);
        }
        if self.certainty.iter().any(|point| !point.is_observed) {
            key("not traced, 90%", sheet.theme.model, Stroke::Dashed);
        }
        plot.finish(self.title, &keys, self.unit, [Axis::PLAIN; 2])
    }

    fn placed(&self, points: impl IntoIterator<Item = Point>) -> Vec<(f64, f64)> {
        points.into_iter().map(|point| (self.placement * point).into()).collect()
    }

    fn draw_airway<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        airway: &Airway,
        colour: RGBColor,
    ) -> Drawn<B> {
        let pairs = &airway.walls.pairs;
        plot.polygon(
            self.placed(
                pairs.iter().map(|pair| pair[0]).chain(pairs.iter().rev().map(|pair| pair[1])),
            ),
            colour.mix(0.13),
        )?;
        for section in airway.tube_ends() {
            plot.curve(self.placed(section), colour.mix(0.55), 1.0, Stroke::Solid)?;
        }
        let line = self.placed(airway.centerline.iter().copied());
        [line[0], line[line.len() - 1]]
            .into_iter()
            .try_for_each(|end| plot.dot(end, 5.5, colour.into()))?;
        plot.curve(line, colour.into(), 2.0, Stroke::Solid)?;
        self.placed(airway.walls.closures())
            .into_iter()
            .try_for_each(|closure| plot.dot(closure, 3.0, theme::CLOSURE.into()))
    }

    /// A fitted model's other parts are drawn faintly: they follow the tracing only roughly.
    fn draw_model<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        model: &Shape,
        colour: RGBColor,
    ) -> Drawn<B> {
        for (part, points) in &model.parts {
            match (part, self.certainty.len() == points.len()) {
                (Articulator::Tongue, true) => self.draw_fitted_tongue(plot, points, colour)?,
                _ if self.certainty.is_empty() => plot.curve(
                    self.placed(points.iter().copied()),
                    colour.into(),
                    2.0,
                    Stroke::Solid,
                )?,
                _ => plot.curve(
                    self.placed(points.iter().copied()),
                    colour.mix(0.45),
                    1.25,
                    Stroke::Dashed,
                )?,
            }
        }
        Ok(())
    }

    fn draw_fitted_tongue<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        tongue: &[Point],
        colour: RGBColor,
    ) -> Drawn<B> {
        let mut start = 0;
        for run in self.certainty.chunk_by(|a, b| a.is_observed == b.is_observed) {
            let span = usize::saturating_sub(start, 1)..start + run.len();
            let line = self.placed(tongue[span.clone()].iter().copied());
            start += run.len();
            if run[0].is_observed {
                plot.curve(line, colour.into(), 2.5, Stroke::Solid)?;
                continue;
            }
            let aside = |k: usize, sign: f64| {
                tongue[k]
                    + curve::normal(tongue, k)
                        * sign
                        * BAND_DEVIATIONS
                        * self.certainty[k].deviation_mm
            };
            plot.polygon(
                self.placed(
                    span.clone().map(|k| aside(k, 1.0)).chain(span.rev().map(|k| aside(k, -1.0))),
                ),
                colour.mix(0.2),
            )?;
            plot.curve(line, colour.into(), 1.75, Stroke::Dashed)?;
        }
        Ok(())
    }
}

/// The mean shape, and one mode at one standard deviation each way.
pub fn draw_mode<B: DrawingBackend>(
    backend: &mut B,
    sheet: Sheet,
    model: &Model,
    mode: usize,
) -> Drawn<B> {
    let mean = model.shape(&model.rest());
    let near =
        |point: &Point| point.x < model.pharynx_top.x + 25.0 && (-75.0..40.0).contains(&point.y);
    let viewport = Viewport::around(
        mean.parts.iter().flat_map(|part| part.1.iter().copied()).filter(near),
        false,
    );
    // With no axes, the whole sheet is used.
    let mut plot =
        viewport.plot(backend, Sheet { size_px: Area::outer_size(sheet.size_px), ..sheet });
    (plot.area.left, plot.area.top) = (0.0, 0.0);
    for (_, points) in &mean.parts {
        plot.curve(
            points.iter().map(|&point| point.into()),
            sheet.theme.faint_ink.mix(0.45),
            1.0,
            Stroke::Solid,
        )?;
    }
    for (coefficient, colour, stroke) in
        [(-1.0, sheet.theme.sides[0], Stroke::Dashed), (1.0, sheet.theme.sides[1], Stroke::Solid)]
    {
        let mut coefficients = model.rest();
        coefficients[mode] = coefficient;
        for (part, _) in model
            .shape(&coefficients)
            .parts
            .iter()
            .zip(&mean.parts)
            .filter(|(moved, still)| moved != still)
        {
            plot.curve(part.1.iter().map(|&point| point.into()), colour.into(), 1.5, stroke)?;
        }
    }
    Ok(())
}
