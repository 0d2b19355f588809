//! Numbered pictures as the frames of one recording: loose, in a folder or in a zip.

use async_trait::async_trait;

use super::file::read_limited;
use super::picture::{MAX_PICTURE_BYTES, decode_picture};
use super::{Decoder, Frame, InputFile, ReadSeek, VideoInfo};
use crate::base::number::counted;
use crate::{Error, Result};

enum Store {
    Files(Vec<InputFile>),
    Zip(zip::ZipArchive<Box<dyn ReadSeek>>),
}

/// A frame's name, and its place in the store.
type Picture = (String, usize);

pub struct PictureSequence {
    store: Store,
    pictures: Vec<Picture>,
    info: VideoInfo,
    next: usize,
}

impl PictureSequence {
    pub fn from_files(files: Vec<InputFile>) -> Result<Self> {
        let names = files.iter().map(|file| file.name.clone()).collect();
        Self::new(Store::Files(files), names)
    }

    pub fn from_zip(file: &InputFile) -> Result<Self> {
        let damaged =
            |cause| Error::Malformed(format!("The zip “{}” is damaged: {cause}.", file.name));
        let archive = zip::ZipArchive::new(file.open()?.0).map_err(damaged)?;
        let names = archive.file_names().map(|name| name.map(String::from));
        let names: Vec<String> = names.collect::<zip::result::ZipResult<_>>().map_err(damaged)?;
        if names.iter().any(|name| name == "xl/workbook.xml" || name == "content.xml") {
            return Err(Error::Unsupported(format!(
                "“{}” is a workbook or document. Save the table of edges as CSV.",
                file.name
            )));
        }
        Self::new(Store::Zip(archive), names)
    }

    fn new(store: Store, names: Vec<String>) -> Result<Self> {
        let (pictures, notes) = choose_pictures(names)?;
        let info = VideoInfo { frames: pictures.len(), width: 0, height: 0, notes };
        let mut sequence = Self { store, pictures, info, next: 0 };
        let first = sequence.read(0)?;
        (sequence.info.width, sequence.info.height) = (first.width(), first.height());
        Ok(sequence)
    }

    pub fn read(&mut self, frame: usize) -> Result<Frame> {
        let (name, place) = &self.pictures[frame];
        let bytes = match &mut self.store {
            Store::Files(files) => files[*place].read_all(MAX_PICTURE_BYTES)?,
            Store::Zip(archive) => {
                let entry = archive.by_index(*place).map_err(|e| Error::unreadable(name, e))?;
                let stated_bytes = entry.size();
                read_limited(name, entry, stated_bytes, MAX_PICTURE_BYTES)?
            }
        };
        decode_picture(name, &bytes)
    }
}

#[async_trait(?Send)]
impl Decoder for PictureSequence {
    fn info(&self) -> &VideoInfo {
        &self.info
    }

    async fn seek(&mut self, frame: usize) -> Result<usize> {
        self.next = frame;
        Ok(frame)
    }

    async fn next_frame(&mut self) -> Result<Option<Frame>> {
        if self.next >= self.pictures.len() {
            return Ok(None);
        }
        let frame = self.read(self.next)?;
        if (frame.width(), frame.height()) != (self.info.width, self.info.height) {
            return Err(Error::Malformed(format!(
                "The pictures differ in size: “{}” is {}×{} and “{}” is {}×{}.",
                self.pictures[0].0,
                self.info.width,
                self.info.height,
                self.pictures[self.next].0,
                frame.width(),
                frame.height()
            )));
        }
        self.next += 1;
        Ok(Some(frame))
    }
}

/// A picture's name without its extension, split around its last number.
struct Numbered {
    before: String,
    number: Option<u64>,
    after: String,
}

impl Numbered {
    fn from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        if !["png", "jpg", "jpeg"].contains(&extension) {
            return None;
        }
        let base = stem.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
        let end = base + stem[base..].trim_end_matches(|c: char| !c.is_ascii_digit()).len();
        let start = stem[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let number = stem[start..end].parse().ok();
        Some(Self { before: stem[..start].to_owned(), number, after: stem[end..].to_owned() })
    }

    fn series(&self) -> (&str, &str) {
        (&self.before, &self.after)
    }
}

/// Files that a system leaves beside the user's own.
fn is_litter(name: &str) -> bool {
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default();
    base.is_empty() || base.starts_with('.') || base == "Thumbs.db" || base == "desktop.ini"
}

/// The frames in natural order, each with its place in `names`, and notes on what was left out.
fn choose_pictures(names: Vec<String>) -> Result<(Vec<Picture>, Vec<String>)> {
    let own: Vec<usize> = (0..names.len()).filter(|&place| !is_litter(&names[place])).collect();
    let mut pictures: Vec<(Numbered, usize)> = own
        .iter()
        .filter_map(|&place| Some((Numbered::from_name(&names[place])?, place)))
        .collect();
    pictures.sort_by(|(a, _), (b, _)| (a.series(), a.number).cmp(&(b.series(), b.number)));
    let mut series: Vec<_> = pictures.chunk_by(|(a, _), (b, _)| a.series() == b.series()).collect();
    series.sort_by_key(|members| std::cmp::Reverse(members.len()));

    let mut notes = Vec::new();
    let name_of = |picture: &(Numbered, usize)| &names[picture.1];
    let mut chosen: Vec<usize> = match series.as_slice() {
        [] => {
            return Err(Error::Unsupported(
                "There are no PNG or JPEG pictures among these files. Open a video or a table by \
                 itself, one at a time."
                    .into(),
            ));
        }
        [first, second, ..] if second.len() >= MIN_SERIES_PICTURES && restarts(first, second) => {
            return Err(Error::Unsupported(format!(
                "The pictures form more than one series, such as “{}” and “{}”. Open one at a time.",
                name_of(&first[0]),
                name_of(&second[0])
            )));
        }
        // One series, with perhaps a few other pictures beside it.
        [main, ..] if 2 * main.len() > pictures.len() && is_alone(&series) => {
            if let Some(pair) = main.windows(2).find(|pair| pair[0].0.number == pair[1].0.number) {
                return Err(Error::Malformed(format!(
                    "“{}” and “{}” have the same number. Keep one of them.",
                    name_of(&pair[0]),
                    name_of(&pair[1])
                )));
            }
            notes.extend(numbering_gap(main).map(|after| {
                format!(
                    "The numbering has a gap after “{}”. The pictures were taken as consecutive \
                     frames, so cycles across a gap are too short.",
                    name_of(&main[after])
                )
            }));
            main.iter().map(|picture| picture.1).collect()
        }
        // Names with several changing numbers, such as a count and a time stamp.
        _ => pictures.iter().map(|picture| picture.1).collect(),
    };
    chosen.sort_by_cached_key(|&place| NaturalOrder(names[place].to_lowercase()));
    if chosen.len() < own.len() {
        let others = counted(own.len() - chosen.len(), "other file");
        notes.push(format!("Left out {others} beside the numbered pictures."));
    }
    Ok((chosen.into_iter().map(|place| (names[place].clone(), place)).collect(), notes))
}

/// Fewer pictures than this under another name are strays, not a second recording.
const MIN_SERIES_PICTURES: usize = 8;

type Series<'a> = &'a [(Numbered, usize)];

fn is_alone(series: &[Series]) -> bool {
    series.get(1).is_none_or(|second| second.len() < MIN_SERIES_PICTURES)
}

/// Whether two series use the same numbers. Cameras split one long series over folders.
fn restarts(a: Series, b: Series) -> bool {
    a[0].0.number <= b[b.len() - 1].0.number && b[0].0.number <= a[a.len() - 1].0.number
}

/// The first picture after which the numbers jump by half as much again as they usually do.
fn numbering_gap(series: Series) -> Option<usize> {
    let numbers: Vec<u64> = series.iter().filter_map(|picture| picture.0.number).collect();
    let steps = || numbers.windows(2).map(|pair| (pair[1] - pair[0]) as f32);
    let usual = crate::base::stats::quantile(steps(), 0.5)?;
    steps().position(|step| step > 1.5 * usual)
}

#[derive(PartialEq, Eq)]
struct NaturalOrder(String);

impl Ord for NaturalOrder {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        alphanumeric_sort::compare_str(&self.0, &other.0)
    }
}

impl PartialOrd for NaturalOrder {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose<T: ToString>(
        names: impl IntoIterator<Item = T>,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let (pictures, notes) =
            choose_pictures(names.into_iter().map(|n| n.to_string()).collect())?;
        Ok((pictures.into_iter().map(|picture| picture.0).collect(), notes))
    }

    #[test]
    fn order_is_natural_whatever_the_case_and_padding() {
        let (order, notes) = choose(["f10.png", "F9.PNG", "f008.jpg", "f11.jpeg"]).unwrap();
        assert_eq!(order, ["f008.jpg", "F9.PNG", "f10.png", "f11.jpeg"]);
        assert!(notes.is_empty());
    }

    #[test]
    fn strays_and_gaps_are_noted_and_litter_is_not() {
        let names =
            ["a/", "a/1.png", "a/2.png", "a/3.png", "a/7.png", "a/preview.png", "a/log.txt"];
        let (order, notes) = choose(names.into_iter().chain(["__MACOSX/a/._1.png"])).unwrap();
        assert_eq!(order, ["a/1.png", "a/2.png", "a/3.png", "a/7.png"]);
        assert!(notes[0].contains("gap after “a/3.png”"));
        assert!(notes[1].contains("2 other files"));
    }

    #[test]
    fn names_with_a_time_stamp_keep_every_picture() {
        let (order, _) = choose(["f10_t2.50.png", "f9_t2.25.png", "f8_t2.00.png"]).unwrap();
        assert_eq!(order, ["f8_t2.00.png", "f9_t2.25.png", "f10_t2.50.png"]);
    }

    #[test]
    fn two_recordings_are_refused_but_one_split_over_folders_is_joined() {
        let folder = |name: &'static str, first: usize| {
            (first..first + 10).map(move |k| format!("{name}/{k}.png"))
        };
        assert!(
            choose(folder("a", 0).chain(folder("b", 0)))
                .unwrap_err()
                .to_string()
                .contains("more than one series")
        );
        assert_eq!(choose(folder("b", 10).chain(folder("a", 0))).unwrap().0[10], "b/10.png");
    }

    #[test]
    fn one_frame_saved_twice_is_refused() {
        let message = choose(["1.png", "1.jpg", "2.png"]).unwrap_err().to_string();
        assert!(message.contains("same number"), "{message}");
    }
}
