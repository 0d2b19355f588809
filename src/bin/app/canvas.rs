//! Canvases that are sharp at any size and pixel density.

use kymotract::figures::{Drawn, Theme, UNITS_PER_PX};
use leptos::html::Div;
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, ResizeObserver};

/// Sizing a canvas also clears it.
fn cleared(
    canvas: &HtmlCanvasElement,
    [width, height]: [u32; 2],
) -> Option<CanvasRenderingContext2d> {
    canvas.set_width(width);
    canvas.set_height(height);
    canvas.get_context("2d").ok()??.dyn_into().ok()
}

pub fn draw_figure(
    canvas: &HtmlCanvasElement,
    size_px: [f64; 2],
    draw: impl FnOnce(&mut CanvasBackend) -> Drawn<CanvasBackend>,
) {
    let density = window().device_pixel_ratio();
    let Some(context) = cleared(canvas, size_px.map(|px| (px * density).round() as u32)) else {
        return;
    };
    // The backend gets this same context, so it inherits the scale.
    let _ = context.scale(density / UNITS_PER_PX, density / UNITS_PER_PX);
    context.set_line_join("round");
    if let Some(Err(cause)) =
        CanvasBackend::with_canvas_object(canvas.clone()).map(|mut backend| draw(&mut backend))
    {
        leptos::logging::error!("A figure could not be drawn: {cause}");
    }
}

/// The canvas takes the picture's size, and its style stretches it.
pub fn put_picture(canvas: &HtmlCanvasElement, width: usize, rgba: &[u8]) {
    let picture = ImageData::new_with_u8_clamped_array(Clamped(rgba), width as u32);
    if let Ok(picture) = picture
        && let Some(context) = cleared(canvas, [picture.width(), picture.height()])
    {
        let _ = context.put_image_data(&picture, 0.0, 0.0);
    }
}

/// The element's size in CSS pixels, once it has one.
pub fn watch_size(element: NodeRef<Div>) -> Signal<Option<[f64; 2]>> {
    let size = RwSignal::new(None);
    let measure = Closure::<dyn Fn()>::new(move || {
        if let Some(element) = element.try_get_untracked().flatten() {
            size.set(Some([element.client_width(), element.client_height()].map(f64::from)));
        }
    });
    if let Ok(observer) = ResizeObserver::new(measure.into_js_value().unchecked_ref()) {
        let observer = StoredValue::new_local(observer);
        element.on_load(move |element| observer.with_value(|observer| observer.observe(&element)));
        on_cleanup(move || observer.with_value(ResizeObserver::disconnect));
    }
    size.into()
}

/// Follows the system's light or dark setting, as the style sheet does.
pub fn watch_theme() -> Signal<Theme> {
    let theme = RwSignal::new(Theme::LIGHT);
    if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
        let watched = query.clone();
        let update = move || theme.set(if watched.matches() { Theme::DARK } else { Theme::LIGHT });
        update();
        query.set_onchange(Some(Closure::<dyn Fn()>::new(update).into_js_value().unchecked_ref()));
    }
    theme.into()
}
