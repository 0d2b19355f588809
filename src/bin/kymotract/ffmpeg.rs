//! Compressed video, through a pipe from ffmpeg.
//!
//! ffmpeg is asked for the stored luma of every frame, with no regard to time stamps, so that it
//! gives exactly what WebCodecs gives the page.

use std::ffi::OsString;
use std::io::{BufReader, ErrorKind, Read};
use std::process::{Child, ChildStdout, Command, Stdio};

use async_trait::async_trait;
use kymotract::media::{Decoder, Frame, InputFile, VideoInfo, VideoOpener, luma};
use kymotract::{Error, Result};
use serde::Deserialize;

pub struct Ffmpeg;

#[derive(Deserialize)]
struct Probe {
    streams: Vec<Stream>,
    format: Format,
    pixel_formats: Vec<PixelFormat>,
}

#[derive(Deserialize)]
struct Format {
    format_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    width: usize,
    height: usize,
    pix_fmt: String,
    nb_frames: String,
    nb_read_packets: String,
    side_data_list: Vec<SideData>,
}

#[derive(Deserialize)]
struct SideData {
    rotation: Option<f64>,
}

#[derive(Deserialize)]
struct PixelFormat {
    name: String,
    flags: PixelFlags,
    #[serde(default)]
    components: Vec<Component>,
}

#[derive(Deserialize)]
struct PixelFlags {
    rgb: u8,
    palette: u8,
}

#[derive(Deserialize)]
struct Component {
    bit_depth: u8,
}

/// How pixels come down the pipe.
#[derive(Clone, Copy)]
struct Layout {
    is_rgb: bool,
    bit_depth: u8,
}

impl Layout {
    fn filter(self) -> String {
        match (self.is_rgb, self.bit_depth) {
            (true, ..=8) => "format=rgb24".into(),
            (true, _) => "format=rgb48le".into(),
            (false, ..=8) => "extractplanes=y,format=gray".into(),
            (false, depth) => format!("extractplanes=y,format=gray{depth}le"),
        }
    }

    fn bytes_per_pixel(self) -> usize {
        (if self.is_rgb { 3 } else { 1 }) * (if self.bit_depth > 8 { 2 } else { 1 })
    }

    fn levels(self, bytes: &[u8]) -> Vec<u16> {
        let samples: Vec<u16> = match self.bit_depth {
            ..=8 => bytes.iter().map(|&byte| byte.into()).collect(),
            _ => bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect(),
        };
        match self.is_rgb {
            true => samples.as_chunks().0.iter().map(|&[r, g, b]| luma(r, g, b)).collect(),
            false => samples,
        }
    }
}

/// Only files may be opened, so that a playlist cannot make ffmpeg fetch anything.
fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "error", "-protocol_whitelist", "file"]).stdin(Stdio::null());
    command
}

fn cannot_run(program: &str, cause: &std::io::Error) -> Error {
    Error::System(match cause.kind() {
        ErrorKind::NotFound => {
            format!("Reading video needs {program}, which is not on the PATH. Install ffmpeg.")
        }
        _ => format!("Cannot run {program}: {cause}."),
    })
}

#[async_trait(?Send)]
impl VideoOpener for Ffmpeg {
    async fn open(&self, file: &InputFile) -> Result<Box<dyn Decoder>> {
        let name = &file.name;
        let mut url = OsString::from("file:");
        url.push(file.path.as_ref().ok_or_else(|| Error::unreadable(name, "it is not on disk"))?);
        let entries = "format=format_name:stream=width,height,pix_fmt,nb_frames,nb_read_packets:stream_side_data=rotation";
        let output = command("ffprobe")
            .args([
                "-select_streams",
                "V:0",
                "-count_packets",
                "-show_pixel_formats",
                "-of",
                "json",
            ])
            .args(["-show_entries", entries])
            .arg(&url)
            .output()
            .map_err(|cause| cannot_run("ffprobe", &cause))?;
        let probe: Probe = serde_json::from_slice(&output.stdout).map_err(|_| {
            let complaints = String::from_utf8_lossy(&output.stderr);
            let first = complaints.lines().next().unwrap_or_default();
            let cause = first.rsplit("] ").next().and_then(|line| line.rsplit(": ").next()).unwrap_or_default();
            Error::Malformed(format!("“{name}” is damaged, or is not a video, picture, zip or table. ffmpeg says: {cause}."))
        })?;
        let stream = probe
            .streams
            .first()
            .ok_or_else(|| Error::Unsupported(format!("“{name}” has no video track.")))?;
        let format = probe.pixel_formats.iter().find(|format| format.name == stream.pix_fmt);
        let format = format.ok_or_else(|| {
            Error::Malformed(format!("ffmpeg cannot decode any frame of “{name}”."))
        })?;
        let layout = Layout {
            is_rgb: format.flags.rgb + format.flags.palette > 0,
            bit_depth: format.components.first().map_or(8, |component| component.bit_depth),
        };

        let is_mp4 = probe.format.format_name.contains("mp4");
        // An MP4's index counts the frames that a file cut short has lost.
        let [stated, present] =
            [&stream.nb_frames, &stream.nb_read_packets].map(|count| count.parse().unwrap_or(0));
        let frames = if is_mp4 { usize::max(stated, present) } else { present };
        let rotation = stream.side_data_list.iter().find_map(|data| data.rotation).unwrap_or(0.0);
        let (width, height) = match rotation.round() as i64 % 180 {
            90 | -90 => (stream.height, stream.width),
            _ => (stream.width, stream.height),
        };
        let info = VideoInfo { frames, width, height, notes: Vec::new() };
        Ok(Box::new(PipedVideo { url, is_mp4, layout, info, pipe: None, next: 0 }))
    }
}

struct PipedVideo {
    url: OsString,
    is_mp4: bool,
    layout: Layout,
    info: VideoInfo,
    pipe: Option<Pipe>,
    next: usize,
}

struct Pipe {
    child: Child,
    frames: BufReader<ChildStdout>,
}

impl Drop for Pipe {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl PipedVideo {
    fn start(&self) -> Result<Pipe> {
        // One frame a second in and out: none is dropped or doubled, in any version of ffmpeg.
        let filters =
            format!("trim=start_frame={},settb=1,setpts=N,{}", self.next, self.layout.filter());
        let mut child = command("ffmpeg")
            .args(if self.is_mp4 { &["-ignore_editlist", "1"][..] } else { &[] })
            .arg("-i")
            .arg(&self.url)
            .args(["-map", "0:V:0", "-vf", &filters, "-r", "1", "-f", "rawvideo", "pipe:1"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| cannot_run("ffmpeg", &cause))?;
        let frames = BufReader::new(child.stdout.take().expect("standard output was piped"));
        Ok(Pipe { child, frames })
    }
}

#[async_trait(?Send)]
impl Decoder for PipedVideo {
    fn info(&self) -> &VideoInfo {
        &self.info
    }

    /// ffmpeg seeks by time, which repeats or skips frames, so it decodes from the start and counts.
    async fn seek(&mut self, frame: usize) -> Result<usize> {
        if self.pipe.is_none() || frame < self.next {
            (self.pipe, self.next) = (None, frame);
        }
        Ok(self.next)
    }

    async fn next_frame(&mut self) -> Result<Option<Frame>> {
        let pipe = match self.pipe.take() {
            Some(pipe) => pipe,
            None => self.start()?,
        };
        let VideoInfo { width, height, .. } = self.info;
        let mut bytes = vec![0; width * height * self.layout.bytes_per_pixel()];
        if self.pipe.insert(pipe).frames.read_exact(&mut bytes).is_err() {
            return Ok(None);
        }
        self.next += 1;
        Ok(Some(Frame::new(width, height, self.layout.levels(&bytes))))
    }
}
