//! An opened input of any kind, and its analysis.

use std::ops::Range;

use super::evidence::{Evidence, Findings};

use super::{Analysis, Origin, Progress, Settings, Stage};
use crate::base::grid::Grid;
use crate::base::number::counted;
use crate::glottis::{Scan, ScanLine, scan};
use crate::kymogram::{EdgeTable, detect_time_axis, read_edge_table};
use crate::media::{
    Decoder, FileKind, FrameSource, InputFile, Levels, PictureSequence, VideoOpener, read_picture,
};
use crate::simulate::Sample;
use crate::{Error, Result};

pub struct Recording {
    content: Content,
    is_simulated: bool,
}

enum Content {
    Video(Box<Video>),
    Kymogram { picture: Grid<u8>, notes: Vec<String> },
    Table(EdgeTable),
}

struct Video {
    source: FrameSource,
    /// The last scan and what was asked of it, so that a new fit decodes nothing.
    scanned: Option<(Range<usize>, Option<ScanLine>, Scan)>,
}

/// The chosen part of an input, before anything is measured.
struct Selection {
    origin: Origin,
    input_frames: Range<usize>,
    first_frame: usize,
    notes: Vec<String>,
    evidence: Evidence,
}

impl Recording {
    /// One file of any kind, or several that are the numbered pictures of one recording.
    pub async fn open(files: Vec<InputFile>, videos: &dyn VideoOpener) -> Result<Self> {
        let content = match files.as_slice() {
            [] => return Err(Error::Malformed("The folder holds no files.".into())),
            [file] => match file.kind()? {
                FileKind::Picture => Content::kymogram(&read_picture(file)?, Vec::new()),
                FileKind::Zip => Content::pictures(PictureSequence::from_zip(file)?)?,
                FileKind::Text => Content::Table(read_edge_table(file)?),
                FileKind::Other => Content::video(videos.open(file).await?)?,
            },
            _ => Content::pictures(PictureSequence::from_files(files)?)?,
        };
        Ok(Self { content, is_simulated: false })
    }

    /// Pictures or video to trace on. Unlike in [`Self::open`], a single picture is one frame.
    pub async fn film(files: Vec<InputFile>, videos: &dyn VideoOpener) -> Result<Self> {
        Self::from_decoder(match files.as_slice() {
            [file] if file.kind()? == FileKind::Zip => Box::new(PictureSequence::from_zip(file)?),
            [file] if file.kind()? != FileKind::Picture => videos.open(file).await?,
            _ => Box::new(PictureSequence::from_files(files)?),
        })
    }

    pub fn simulated(sample: Sample) -> Self {
        let recording =
            Self::from_decoder(Box::new(sample.video())).expect("samples are within the limits");
        Self { is_simulated: true, ..recording }
    }

    pub fn from_decoder(decoder: Box<dyn Decoder>) -> Result<Self> {
        Ok(Self { content: Content::video(decoder)?, is_simulated: false })
    }

    pub fn from_table(table: EdgeTable) -> Self {
        Self { content: Content::Table(table), is_simulated: false }
    }

    /// `None` for a kymogram or a table.
    pub fn frames(&mut self) -> Option<&mut FrameSource> {
        match &mut self.content {
            Content::Video(video) => Some(&mut video.source),
            _ => None,
        }
    }

    pub async fn analyse(
        &mut self,
        settings: &Settings,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Analysis> {
        settings.fit.check()?;
        let mut report = |stage, share| progress(Progress { stage, share });
        if settings.time_axis.is_some() && !matches!(self.content, Content::Kymogram { .. }) {
            return Err(Error::Setting(
                "Only a picture of a kymogram has a time axis to choose.".into(),
            ));
        }
        let selection = match &mut self.content {
            Content::Video(video) => {
                video.select(settings, &mut |share| report(Stage::Reading, share)).await?
            }
            _ if settings.line.is_some() => {
                return Err(Error::Setting(
                    "Only a video has a scan line. This input is a kymogram or a table.".into(),
                ));
            }
            Content::Kymogram { picture, notes } => select_from_picture(picture, notes, settings)?,
            Content::Table(table) => select_from_table(table, settings)?,
        };

        report(Stage::FindingEdges, 0.0);
        let Selection { origin, input_frames, first_frame, mut notes, evidence } = selection;
        let Findings { segmentation, cues, fit, fit_seconds, note } =
            evidence.weigh(first_frame, settings, &mut |share| report(Stage::Fitting, share))?;
        notes.extend(note);
        Ok(Analysis {
            settings: settings.clone(),
            origin,
            is_simulated: self.is_simulated,
            input_frames,
            first_frame,
            segmentation,
            cues,
            fit,
            fit_seconds,
            notes,
        })
    }
}

impl Content {
    fn video(decoder: Box<dyn Decoder>) -> Result<Self> {
        Ok(Self::Video(Box::new(Video { source: FrameSource::new(decoder)?, scanned: None })))
    }

    fn kymogram(picture: &Grid<u16>, notes: Vec<String>) -> Self {
        Self::Kymogram { picture: Levels::of(picture.values()).to_bytes(picture), notes }
    }

    fn pictures(mut sequence: PictureSequence) -> Result<Self> {
        match sequence.info().frames {
            1 => Ok(Self::kymogram(&sequence.read(0)?, sequence.info().notes.clone())),
            _ => Self::video(Box::new(sequence)),
        }
    }
}

impl Video {
    async fn select(
        &mut self,
        settings: &Settings,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Selection> {
        let info = self.source.info().clone();
        let frames = settings.frames_within(0..info.frames)?;
        let scan = match self.scanned.take() {
            Some((range, line, scan)) if range == frames && line == settings.line => scan,
            _ => scan(&mut self.source, frames.clone(), settings.line, progress).await?,
        };
        let Scan { levels, line, glottis } =
            &self.scanned.insert((frames.clone(), settings.line, scan)).2;

        let mut notes = info.notes.clone();
        if levels.height() < frames.len() {
            let missing = counted(frames.len() - levels.height(), "frame");
            notes.push(format!(
                "The recording is damaged or cut short: {missing} could not be decoded."
            ));
        }
        let line = if settings.flip { line.reversed() } else { *line };
        Ok(Selection {
            input_frames: 0..info.frames,
            origin: Origin::Video { info, line, glottis: *glottis },
            first_frame: frames.start,
            notes,
            evidence: Evidence::Kymogram(Levels::of(levels.values()).to_bytes(levels)),
        })
    }
}

fn select_from_picture(
    picture: &Grid<u8>,
    notes: &[String],
    settings: &Settings,
) -> Result<Selection> {
    let axis = settings.time_axis.map_or_else(|| detect_time_axis(picture), Ok)?;
    let kymogram = axis.upright(picture);
    let frames = settings.frames_within(0..kymogram.height())?;
    Ok(Selection {
        origin: Origin::Kymogram(axis),
        input_frames: 0..kymogram.height(),
        first_frame: frames.start,
        notes: notes.to_vec(),
        evidence: Evidence::Kymogram(kymogram.cropped(0..kymogram.width(), frames)),
    })
}

fn select_from_table(table: &EdgeTable, settings: &Settings) -> Result<Selection> {
    let input_frames = table.first_frame..table.first_frame + table.edges_px.len();
    let frames = settings.frames_within(input_frames.clone())?;
    let rows = frames.start - table.first_frame..frames.end - table.first_frame;
    let (edges_px, wall_px) = (table.edges_px[rows.clone()].to_vec(), table.wall_px[rows].to_vec());
    Ok(Selection {
        origin: Origin::Table,
        input_frames,
        first_frame: frames.start,
        notes: Vec::new(),
        evidence: Evidence::Table(EdgeTable { first_frame: frames.start, edges_px, wall_px }),
    })
}
