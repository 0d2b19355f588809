//! The video, in step with the cursor.

use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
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
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let canvas = NodeRef::<Canvas>::new();
    let (sender, wanted) = unbounded();
    // The sender goes with this view, which ends the loop and so its worker.
    Effect::new(move |_| sender.unbounded_send(timeline.cursor.get()).is_ok());
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(error) = show_frames(input, wanted, canvas).await {
            session.refuse(error);
        }
    });

    let is_playing = RwSignal::new(false);
    let advance =
        move || match timeline.cursor.get_untracked() + 1 < timeline.frames.get_untracked().end {
            true => timeline.step(1.0),
            false => timeline.seek(0.0),
        };
    Effect::new(move || {
        if let Some(Ok(timer)) =
            is_playing.get().then(|| set_interval_with_handle(advance, PLAYBACK_FRAME))
        {
            on_cleanup(move || timer.clear());
        }
    });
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
                <button on:click=move |_| is_playing.update(|playing| *playing ^= true)>
                    {move || if is_playing.get() { "Pause" } else { "Play" }}
                </button>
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

/// It has a worker of its own, so that scrubbing never waits for an analysis.
async fn show_frames(
    input: Rc<Input>,
    mut wanted: UnboundedReceiver<usize>,
    canvas: NodeRef<Canvas>,
) -> kymotract::Result<()> {
    let mut worker = Worker::start()?;
    worker.open(&input).await?;
    while let Some(mut index) = wanted.next().await {
        while let Ok(later) = wanted.try_recv() {
            index = later;
        }
        if let Some((grey, canvas)) =
            worker.frame(index).await?.zip(canvas.try_get_untracked().flatten())
        {
            put_picture(&canvas, grey.width(), &Raster { grey, mask: None }.to_rgba());
            let _ = canvas.set_attribute("data-frame", &index.to_string());
        }
    }
    Ok(())
}
