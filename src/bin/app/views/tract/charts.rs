//! A canvas for any figure; and the area function beside the spectrum.

use kymotract::figures::tract::{draw_area_function, draw_spectrum};
use kymotract::figures::{Drawn, Sheet, Theme};
use kymotract::job::tract::Acoustics;
use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;

use super::ShownMemo;
use crate::canvas::{draw_figure, watch_size};

/// It is drawn again whenever something that `draw` reads changes.
#[component]
pub fn Figure(
    class: &'static str,
    #[prop(into)] label: String,
    draw: impl Fn(&mut CanvasBackend, Sheet) -> Drawn<CanvasBackend> + 'static,
) -> impl IntoView {
    let theme = expect_context::<Signal<Theme>>();
    let (frame, canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new());
    let size = watch_size(frame);
    Effect::new(move |_| {
        let sheet = Sheet { theme: theme.get(), size_px: size.get()? };
        draw_figure(&canvas.get()?, sheet.size_px, |backend| draw(backend, sheet));
        Some(())
    });
    view! {
        <div class=format!("figure {class}") role="img" aria-label=label node_ref=frame>
            <canvas node_ref=canvas></canvas>
        </div>
    }
}

pub fn with_acoustics<T>(shown: ShownMemo, read: impl FnOnce(Option<&Acoustics>) -> T) -> T {
    read(shown.read().as_ref().and_then(|shown| shown.acoustics.as_ref().ok()))
}

#[component]
pub fn AcousticsCard() -> impl IntoView {
    let shown = expect_context::<ShownMemo>();
    view! {
        <section class="card parameters" aria-label="Acoustics">
            <Figure
                class="chart areas"
                label="The area function, from glottis to lips"
                draw=move |backend, sheet| with_acoustics(shown, |acoustics| draw_area_function(backend, sheet, acoustics))
            />
            <Figure
                class="chart spectrum"
                label="The transfer function, with its formants"
                draw=move |backend, sheet| with_acoustics(shown, |acoustics| draw_spectrum(backend, sheet, acoustics))
            />
        </section>
    }
}
