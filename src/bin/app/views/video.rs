//! The video, in step with the cursor.

use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::unbounded;
use kymotract::base::grid::Grid;
use kymotract::figures::Raster;
use kymotract::media::VideoInfo;
use leptos::html::Canvas;
use leptos::prelude::*;

use super::scan_line::ScanLineOverlay;
use crate::canvas::put_picture;
use crate::files::Input;
use crate::session::Session;
use crate::timeline::Timeline;
use crate::worker::Worker;

const PLAYBACK_FRAME: Duration = Duration::from_millis(40);

#[component]
pub fn VideoCard(input: Rc<Input>, info: VideoInfo) -> impl IntoView {
    let timeline = expect_context::<Timeline>();
    let canvas = frame_canvas(input, move || timeline.cursor.get());

    let advance =
        move || match timeline.cursor.get_untracked() + 1 < timeline.frames.get_untracked().end {
            true => timeline.step(1.0),
            false => timeline.seek(0.0),
        };
    let VideoInfo { width, height, frames, .. } = info;
    view! {
        <section class="card">
            <h2>"Video" <small>{format!("{width}×{height}, {frames} frames")}</small></h2>
            <div class="stage">
                <div class="video" style=format!("--aspect:{}", width as f64 / height as f64)>
                    <canvas node_ref=canvas role="img" aria-label="The frame at the cursor"></canvas>
                    <ScanLineOverlay size=[width, height] />
                </div>
            </div>
            <div class="transport">
                <PlayButton advance />
                <input
                    type="range"
                    aria-label="Frame"
                    min="0"
                    max=move || timeline.frames.get().len().saturating_sub(1)
                    prop:value=move || timeline.offset()
                    aria-valuetext=move || timeline.cursor.get()
                    on:input=move |event| timeline.seek(event_target_value(&event).parse().unwrap_or(0.0))
                />
                <span class="readout">{move || timeline.cursor.get()}</span>
            </div>
            <p class="hint">"Drag the line or its ends. R and L are the subject's right and left."</p>
        </section>
    }
}

#[component]
pub fn PlayButton(advance: impl Fn() + Copy + 'static) -> impl IntoView {
    let is_playing = RwSignal::new(false);
    Effect::new(move || {
        if let Some(Ok(timer)) =
            is_playing.get().then(|| set_interval_with_handle(advance, PLAYBACK_FRAME))
        {
            on_cleanup(move || timer.clear());
        }
    });
    view! {
        <button on:click=move |_| is_playing.update(|playing| *playing ^= true)>
            {move || if is_playing.get() { "Pause" } else { "Play" }}
        </button>
    }
}

/// Keeps a canvas showing the wanted frame, or nothing past the last. It has a worker of its own,
/// so that scrubbing never waits for an analysis.
pub fn frame_canvas(input: Rc<Input>, wanted: impl Fn() -> usize + 'static) -> NodeRef<Canvas> {
    let (session, canvas) = (expect_context::<Session>(), NodeRef::<Canvas>::new());
    let (sender, indices) = unbounded();
    // The sender goes with the view, which ends the loop and so its worker.
    Effect::new(move |_| sender.unbounded_send(wanted()).is_ok());
    let show = move |index: usize, frame: Option<Grid<u8>>| {
        if let Some(canvas) = canvas.try_get_untracked().flatten() {
            match frame {
                Some(grey) => {
                    put_picture(&canvas, grey.width(), &Raster { grey, mask: None }.to_rgba())
                }
                None => canvas.set_width(canvas.width()),
            }
            let _ = canvas.set_attribute("data-frame", &index.to_string());
        }
    };
    wasm_bindgen_futures::spawn_local(async move {
        let shown = async {
            let mut worker = Worker::start()?;
            worker.open(&input).await?;
            worker.show_frames(indices, show).await
        };
        shown.await.unwrap_or_else(|error| session.refuse(error));
    });
    canvas
}
