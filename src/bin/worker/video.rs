//! H.264 through WebCodecs. Frames are counted as they come out; their time stamps are not read.

use async_trait::async_trait;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::StreamExt;
use js_sys::{Object, Reflect, Uint8Array};
use kymotract::media::mp4::H264Track;
use kymotract::media::{Decoder, Frame, InputFile, VideoInfo, VideoOpener, luma};
use kymotract::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::codecs::{EncodedVideoChunk, OpenFrame, VideoDecoder, object};
use crate::messages::describe;

/// Enough to keep the decoder busy, and few enough that frames do not pile up.
const QUEUED_PACKETS: u32 = 8;

pub struct WebCodecs;

#[async_trait(?Send)]
impl VideoOpener for WebCodecs {
    async fn open(&self, file: &InputFile) -> Result<Box<dyn Decoder>> {
        let track = H264Track::open(file)?;
        if !Reflect::has(&js_sys::global(), &"VideoDecoder".into()).unwrap_or(false) {
            return Err(Error::Unsupported(
                "Video needs WebCodecs, which browsers offer only over HTTPS or on localhost, and older \
                 ones not at all. Pictures and tables still work."
                    .into(),
            ));
        }
        // Frames from a hardware decoder must be read back, which costs more than decoding them.
        for acceleration in ["prefer-software", "no-preference"] {
            let config = object([
                ("codec", track.codec.as_str().into()),
                ("description", Uint8Array::from(track.decoder_config.as_slice()).into()),
                ("hardwareAcceleration", acceleration.into()),
            ]);
            if is_supported(&config).await == Ok(true) {
                return Ok(Box::new(Video {
                    track,
                    config,
                    run: None,
                    first_packet: 0,
                    next_frame: 0,
                }));
            }
        }
        Err(Error::Unsupported(format!(
            "This browser cannot decode the H.264 profile of “{}” ({}). Try another browser, or the command line.",
            file.name, track.codec
        )))
    }
}

async fn is_supported(config: &Object) -> std::result::Result<bool, JsValue> {
    let answer = JsFuture::from(VideoDecoder::is_config_supported(config)?).await?;
    Ok(Reflect::get(&answer, &"supported".into())?.is_truthy())
}

fn failed(thrown: JsValue) -> Error {
    Error::System(format!("The browser's video decoder failed: {}.", describe(&thrown)))
}

struct Video {
    track: H264Track,
    config: Object,
    run: Option<Run>,
    /// Where the next run starts.
    first_packet: usize,
    next_frame: usize,
}

#[async_trait(?Send)]
impl Decoder for Video {
    fn info(&self) -> &VideoInfo {
        &self.track.info
    }

    async fn seek(&mut self, frame: usize) -> Result<usize> {
        let restart = self.track.restart_point(frame)?;
        let is_running = self.run.as_ref().is_some_and(|run| !run.is_over);
        if !is_running || !(restart..=frame).contains(&self.next_frame) {
            (self.run, self.first_packet, self.next_frame) = (None, restart, restart);
        }
        Ok(self.next_frame)
    }

    async fn next_frame(&mut self) -> Result<Option<Frame>> {
        let run = match self.run.take() {
            Some(run) => run,
            None => Run::start(&self.config, self.first_packet).map_err(failed)?,
        };
        let Some(decoded) = self.run.insert(run).next(&mut self.track).await? else {
            return Ok(None);
        };
        self.next_frame += 1;
        let frame = grey(decoded, self.track.planes_are_gbr).await.map_err(failed)?;
        Ok(Some((0..self.track.quarter_turns).fold(frame, |frame, _| frame.turned_clockwise())))
    }
}

enum Event {
    Decoded(OpenFrame),
    HasRoom,
    /// At the end of the stream, or at damage in it.
    Over,
}

/// One decoder, from a restart point onward.
struct Run {
    decoder: VideoDecoder,
    events: UnboundedReceiver<Event>,
    sender: UnboundedSender<Event>,
    first_packet: usize,
    /// `None` once all are sent.
    next_packet: Option<usize>,
    is_over: bool,
}

impl Run {
    fn start(config: &Object, first_packet: usize) -> std::result::Result<Self, JsValue> {
        let (sender, events) = unbounded();
        // The garbage collector owns these, since an error may be reported after the run is dropped.
        let listener = |event: fn(JsValue) -> Event| {
            let sender = sender.clone();
            Closure::<dyn Fn(JsValue)>::new(move |value| drop(sender.unbounded_send(event(value))))
                .into_js_value()
        };
        let decoder = VideoDecoder::new(&object([
            ("output", listener(|frame| Event::Decoded(OpenFrame(frame.unchecked_into())))),
            ("error", listener(|_| Event::Over)),
        ]))?;
        decoder.set_ondequeue(Some(listener(|_| Event::HasRoom).unchecked_ref()));
        decoder.configure(config)?;
        Ok(Self {
            decoder,
            events,
            sender,
            first_packet,
            next_packet: Some(first_packet),
            is_over: false,
        })
    }

    async fn next(&mut self, track: &mut H264Track) -> Result<Option<OpenFrame>> {
        while !self.is_over {
            let event = match self.events.try_recv() {
                Ok(event) => Some(event),
                Err(_) => {
                    self.feed(track)?;
                    self.events.next().await
                }
            };
            match event {
                Some(Event::Decoded(frame)) => return Ok(Some(frame)),
                Some(Event::HasRoom) => {}
                Some(Event::Over) | None => self.is_over = true,
            }
        }
        Ok(None)
    }

    fn feed(&mut self, track: &mut H264Track) -> Result<()> {
        while let Some(index) =
            self.next_packet.filter(|_| self.decoder.decode_queue_size() < QUEUED_PACKETS)
        {
            let Some(packet) = track.packet(index)? else {
                let (flushed, sender) = (JsFuture::from(self.decoder.flush()), self.sender.clone());
                wasm_bindgen_futures::spawn_local(async move {
                    let _ = flushed.await;
                    let _ = sender.unbounded_send(Event::Over);
                });
                self.next_packet = None;
                break;
            };
            let chunk = EncodedVideoChunk::new(&object([
                ("type", if index == self.first_packet { "key" } else { "delta" }.into()),
                ("timestamp", (1000.0 * packet.display_rank as f64).into()),
                ("data", Uint8Array::from(packet.bytes.as_slice()).into()),
            ]));
            chunk.and_then(|chunk| self.decoder.decode(&chunk)).map_err(failed)?;
            self.next_packet = Some(index + 1);
        }
        Ok(())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // After an error it has closed itself.
        let _ = self.decoder.close();
    }
}

/// With no layout asked for, the visible part's planes are copied one after another, unpadded.
async fn grey(decoded: OpenFrame, planes_are_gbr: bool) -> std::result::Result<Frame, JsValue> {
    let frame = &decoded.0;
    let (width, height) =
        (frame.visible_rect().width() as usize, frame.visible_rect().height() as usize);
    let (format, options) = match frame.format() {
        Some(format) => (format, Object::new()),
        None => ("RGBX".into(), object([("format", "RGBX".into())])),
    };
    let buffer = Uint8Array::new_with_length(frame.allocation_size(&options)?);
    JsFuture::from(frame.copy_to(&buffer, &options)).await?;

    let pixels = width * height;
    let samples = |count: usize| -> Vec<u16> {
        match format.ends_with("P10") || format.ends_with("P12") {
            true => js_sys::Uint16Array::new_with_byte_offset_and_length(
                &buffer.buffer(),
                0,
                count as u32,
            )
            .to_vec(),
            false => buffer.subarray(0, count as u32).to_vec().into_iter().map(u16::from).collect(),
        }
    };
    let levels = match format.as_str() {
        "RGBA" | "RGBX" => {
            samples(4 * pixels).as_chunks().0.iter().map(|&[r, g, b, _]| luma(r, g, b)).collect()
        }
        "BGRA" | "BGRX" => {
            samples(4 * pixels).as_chunks().0.iter().map(|&[b, g, r, _]| luma(r, g, b)).collect()
        }
        _ if planes_are_gbr && format.starts_with("I444") => {
            let planes = samples(3 * pixels);
            (0..pixels)
                .map(|k| luma(planes[2 * pixels + k], planes[k], planes[pixels + k]))
                .collect()
        }
        _ => samples(pixels),
    };
    Ok(Frame::new(width, height, levels))
}
