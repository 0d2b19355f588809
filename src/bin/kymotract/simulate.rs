//! `kymotract simulate`.

use std::path::PathBuf;

use kymotract::Result;
use kymotract::media::{Decoder, encode_png};
use kymotract::simulate::{CAPTURE_FPS, Sample};

use crate::output::{Folder, print};

/// Writes one of the page's simulated samples as numbered PNG pictures.
#[derive(clap::Args)]
#[command(after_help = "Example:
  kymotract simulate healthy --out simulated && kymotract folds simulated --rate 4000")]
pub struct Arguments {
    sample: Sample,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Overwrite earlier pictures in DIR
    #[arg(long)]
    force: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let video = arguments.sample.video();
    let frames = video.info().frames;
    let name = |frame: usize| format!("simulated-{frame:06}.png");
    let folder = Folder::claim(&arguments.out, (0..frames).map(name), arguments.force)?;
    for frame in 0..frames {
        folder.write(name(frame), &encode_png(&video.frame(frame).map(|level| level as u8)))?;
    }
    print(&match arguments.json {
        true => {
            serde_json::json!({ "simulated": true, "frames": frames, "capture_fps": CAPTURE_FPS })
                .to_string()
        }
        false => format!("Wrote {frames} simulated frames, filmed at {CAPTURE_FPS} frames/s."),
    })
}
