//! The page's figures as SVG files.

use base64::prelude::{BASE64_STANDARD, Engine};
use kymotract::figures::{
    Area, Drawn, KymogramFigure, Layers, Scene, Theme, UNITS_PER_PX, draw_flow, draw_parameter,
    first_view, whole_view,
};
use kymotract::folds::Parameter;
use kymotract::job::Analysis;
use kymotract::media::encode_png;
use kymotract::project::Calibration;
use kymotract::{Error, Result};
use plotters::backend::{DrawingBackend, SVGBackend};

pub const NAMES: [&str; 6] = [
    "kymogram.svg",
    "kymogram-whole.svg",
    "flow.svg",
    "frequency.svg",
    "lag.svg",
    "upper-gain.svg",
];

/// In the order of [`NAMES`].
pub fn figures(analysis: &Analysis, calibration: Calibration) -> Result<Vec<String>> {
    let scene = |view, size_px| Scene { analysis, calibration, theme: Theme::LIGHT, view, size_px };
    let mut figures = Vec::new();
    for (view, shows_whole_line) in [(first_view(analysis), false), (whole_view(analysis), true)] {
        let figure = KymogramFigure {
            scene: scene(view, [1200.0, 420.0]),
            layers: Layers::default(),
            shows_whole_line,
        };
        let picture = figure.raster().map(|raster| encode_png(&raster.grey));
        figures.push(document(figure.scene.size_px, picture, |backend| figure.draw(backend))?);
    }
    let flow = scene(first_view(analysis), [1200.0, 200.0]);
    figures.push(document(flow.size_px, None, |backend| draw_flow(backend, &flow))?);
    let whole = scene(whole_view(analysis), [600.0, 260.0]);
    for parameter in Parameter::ALL {
        figures.push(document(whole.size_px, None, |backend| {
            draw_parameter(backend, &whole, parameter)
        })?);
    }
    Ok(figures)
}

fn document(
    size_px: [f64; 2],
    png: Option<Vec<u8>>,
    draw: impl for<'a> FnOnce(&mut SVGBackend<'a>) -> Drawn<SVGBackend<'a>>,
) -> Result<String> {
    let [width, height] = size_px.map(|px| (px * UNITS_PER_PX) as u32);
    let mut plot = String::new();
    let mut backend = SVGBackend::with_string(&mut plot, (width, height));
    let drawn = draw(&mut backend).and_then(|()| backend.present());
    drawn.map_err(|cause| Error::System(format!("Cannot draw a figure: {cause}.")))?;
    drop(backend);

    let picture = png.map(|png| {
        let area = Area::within(size_px);
        let [x, y, width, height] = [area.left, area.top, area.width, area.height].map(|px| px * UNITS_PER_PX);
        let data = BASE64_STANDARD.encode(png);
        format!(r#"<image x="{x}" y="{y}" width="{width}" height="{height}" xlink:href="data:image/png;base64,{data}"/>"#)
    });
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{}" height="{}" viewBox="0 0 {width} {height}" stroke-linejoin="round">
<rect width="100%" height="100%" fill="white"/>{}
{plot}</svg>
"#,
        size_px[0],
        size_px[1],
        picture.unwrap_or_default()
    ))
}
