//! The H.264 track of an MP4, as packets for a decoder that does not read containers.

use std::io::{Read, Seek, SeekFrom};

use h264_reader::avcc::AvcDecoderConfigurationRecord;
use re_mp4::{Mp4, StsdBoxContent};

use super::{InputFile, ReadSeek, VideoInfo};
use crate::{Error, Result};

const IDR_SLICE: u8 = 5;
const MAX_PACKET_BYTES: u64 = 100_000_000;

pub struct H264Track {
    /// The size is the picture's as shown, after `quarter_turns`.
    pub info: VideoInfo,
    /// As RFC 6381 spells it, such as `avc1.64001F`.
    pub codec: String,
    /// The `avcC` record.
    pub decoder_config: Vec<u8>,
    /// Clockwise.
    pub quarter_turns: usize,
    /// The planes are green, blue and red, whatever the decoder calls them.
    pub planes_are_gbr: bool,
    name: String,
    reader: Box<dyn ReadSeek>,
    samples: Vec<re_mp4::Sample>,
    display_ranks: Vec<usize>,
    nal_length_bytes: usize,
}

pub struct Packet {
    pub bytes: Vec<u8>,
    /// Its place among the container's time stamps, which unlike them never collides.
    pub display_rank: usize,
}

impl H264Track {
    pub fn open(file: &InputFile) -> Result<Self> {
        let name = &file.name;
        let (mut reader, length) = file.open()?;
        let mut head = [0; 8];
        if reader.read_exact(&mut head).is_err() || &head[4..] != b"ftyp" {
            return Err(unsupported(
                name,
                "is not an MP4 video, a PNG or JPEG picture, a zip or a table",
            ));
        }
        let claimed_length =
            claimed_length(&mut reader, length).map_err(|cause| Error::unreadable(name, cause))?;
        let mp4 = Mp4::read(&mut reader, claimed_length).map_err(|cause| {
            Error::Malformed(format!(
                "“{name}” is damaged or was cut short: its index of frames cannot be read ({cause})."
            ))
        })?;
        let track = (mp4.tracks().values())
            .find(|track| track.trak(&mp4).mdia.hdlr.handler_type.value == *b"vide")
            .ok_or_else(|| Error::Unsupported(format!("“{name}” has no video track.")))?;
        let trak = track.trak(&mp4);
        let StsdBoxContent::Avc1(entry) = &trak.mdia.minf.stbl.stsd.contents else {
            let codec = codec_name(&trak.mdia.minf.stbl.stsd.contents);
            return Err(unsupported(
                name,
                &format!("holds {codec} video, and the page decodes H.264"),
            ));
        };
        let stream = StreamHeader::read(&entry.avcc.raw).ok_or_else(|| {
            Error::Malformed(format!("“{name}” is damaged: its H.264 header cannot be read."))
        })?;

        let is_whole =
            |sample: &&re_mp4::Sample| sample.offset.saturating_add(sample.size) <= length;
        let samples: Vec<_> = track.samples.iter().take_while(is_whole).copied().collect();
        let matrix = &trak.tkhd.matrix;
        let quarter_turns = match (matrix.a.signum(), matrix.b.signum(), matrix.d.signum()) {
            (0, 1, 0) => 1,
            (-1, 0, -1) => 2,
            (0, -1, 0) => 3,
            _ => 0,
        };
        let [width, height] = [0, 1].map(|axis| stream.size[(axis + quarter_turns) % 2]);
        Ok(Self {
            info: VideoInfo { frames: track.samples.len(), width, height, notes: Vec::new() },
            codec: track.codec_string(&mp4).unwrap_or_default(),
            decoder_config: entry.avcc.raw.clone(),
            quarter_turns,
            planes_are_gbr: stream.planes_are_gbr,
            name: name.clone(),
            reader,
            display_ranks: display_ranks(&samples),
            samples,
            nal_length_bytes: stream.nal_length_bytes,
        })
    }

    /// Packets are numbered in decoding order. `None` past the last one in the file.
    pub fn packet(&mut self, index: usize) -> Result<Option<Packet>> {
        let Some(sample) = self.samples.get(index) else { return Ok(None) };
        let start = self.reader.seek(SeekFrom::Start(sample.offset));
        start.map_err(|cause| Error::unreadable(&self.name, cause))?;
        let bytes = (&mut self.reader).take(sample.size);
        let bytes = super::file::read_limited(&self.name, bytes, sample.size, MAX_PACKET_BYTES)?;
        Ok(Some(Packet { bytes, display_rank: self.display_ranks[index] }))
    }

    /// The latest packet, at or before `frame`, from which decoding can start afresh.
    ///
    /// No frame is reordered across an IDR picture, so its packet's number is also its frame's
    /// index. That does not hold for the other packets that a container marks as key frames.
    pub fn restart_point(&mut self, frame: usize) -> Result<usize> {
        for index in (1..self.samples.len().min(frame + 1)).rev() {
            if self.samples[index].is_sync
                && self.packet(index)?.is_some_and(|packet| self.holds_idr(&packet.bytes))
            {
                return Ok(index);
            }
        }
        Ok(0)
    }

    fn holds_idr(&self, mut units: &[u8]) -> bool {
        while let Some((length, rest)) = units.split_at_checked(self.nal_length_bytes) {
            if rest.first().is_some_and(|header| header & 0x1f == IDR_SLICE) {
                return true;
            }
            let length = length.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
            units = rest.get(length..).unwrap_or_default();
        }
        false
    }
}

/// Where the file's last box says that it ends: past `length` if the file was cut short. The
/// parser refuses a box that is longer than the file, even when the index lies whole before it.
fn claimed_length(reader: &mut impl ReadSeek, length: u64) -> std::io::Result<u64> {
    let mut end: u64 = 0;
    while end.saturating_add(16) <= length {
        let mut header = [0; 16];
        reader.seek(SeekFrom::Start(end))?;
        reader.read_exact(&mut header)?;
        let header = u128::from_be_bytes(header);
        let size = match (header >> 96) as u64 {
            1 => header as u64,
            size => size,
        };
        let is_media = ((header >> 64) as u32).to_be_bytes() == *b"mdat";
        let next = end.saturating_add(size);
        end = if size >= 8 && (next <= length || is_media) { next } else { length };
    }
    reader.rewind()?;
    Ok(end)
}

struct StreamHeader {
    size: [usize; 2],
    planes_are_gbr: bool,
    nal_length_bytes: usize,
}

impl StreamHeader {
    fn read(avcc: &[u8]) -> Option<Self> {
        let record = AvcDecoderConfigurationRecord::try_from(avcc).ok()?;
        let context = record.create_context().ok()?;
        let sequence = context.sps().next()?;
        let (width, height) = sequence.pixel_dimensions().ok()?;
        let signal =
            sequence.vui_parameters.as_ref().and_then(|vui| vui.video_signal_type.as_ref());
        let colour = signal.and_then(|signal| signal.colour_description.as_ref());
        Some(Self {
            size: [width as usize, height as usize],
            planes_are_gbr: colour.is_some_and(|colour| colour.matrix_coefficients == 0),
            nal_length_bytes: usize::from(record.length_size_minus_one()) + 1,
        })
    }
}

fn display_ranks(samples: &[re_mp4::Sample]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..samples.len()).collect();
    order.sort_by_key(|&index| samples[index].composition_timestamp);
    let mut ranks = vec![0; samples.len()];
    for (rank, index) in order.into_iter().enumerate() {
        ranks[index] = rank;
    }
    ranks
}

fn codec_name(entry: &StsdBoxContent) -> String {
    match entry {
        StsdBoxContent::Av01(_) => "AV1".into(),
        StsdBoxContent::Hev1(_) | StsdBoxContent::Hvc1(_) => "HEVC".into(),
        StsdBoxContent::Vp08(_) => "VP8".into(),
        StsdBoxContent::Vp09(_) => "VP9".into(),
        StsdBoxContent::Unknown(code) if code.value == *b"mp4v" => "MPEG-4 part 2 or MJPEG".into(),
        StsdBoxContent::Unknown(code) => format!("“{code}”"),
        _ => "another kind of".into(),
    }
}

fn unsupported(name: &str, cause: &str) -> Error {
    Error::Unsupported(format!(
        "“{name}” {cause}. The command line reads any video that ffmpeg does, or convert it with: \
         ffmpeg -i INPUT -an -vf settb=1/25,setpts=N -r 25 -c:v libx264 -qp 0 OUTPUT.mp4"
    ))
}
