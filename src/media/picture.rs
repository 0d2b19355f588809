//! PNG and JPEG pictures.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageReader, ImageResult};

use super::{Frame, InputFile, luma};
use crate::base::grid::Grid;
use crate::{Error, Result};

/// Bounds both a picture's file and its decoded pixels.
pub(super) const MAX_PICTURE_BYTES: u64 = 400_000_000;

pub fn read_picture(file: &InputFile) -> Result<Frame> {
    decode_picture(&file.name, &file.read_all(MAX_PICTURE_BYTES)?)
}

pub(super) fn decode_picture(name: &str, bytes: &[u8]) -> Result<Frame> {
    decode(bytes).map(grey).map_err(|cause| match cause {
        ImageError::Limits(_) => Error::OverLimit(format!(
            "The picture “{name}” is over the limit of {} MB when decoded.",
            MAX_PICTURE_BYTES / 1_000_000
        )),
        _ => Error::Malformed(format!("The picture “{name}” is damaged: {cause}.")),
    })
}

fn decode(bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MAX_PICTURE_BYTES);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn grey(picture: DynamicImage) -> Frame {
    fn levels<T: Copy + Into<u16>>(samples: &[T], channels: usize) -> Vec<u16> {
        match channels {
            1 => samples.iter().map(|&level| level.into()).collect(),
            2 => samples.chunks_exact(2).map(|pixel| pixel[0].into()).collect(),
            _ => (samples.chunks_exact(channels))
                .map(|pixel| luma(pixel[0].into(), pixel[1].into(), pixel[2].into()))
                .collect(),
        }
    }
    let channels = usize::from(picture.color().channel_count());
    let levels = match picture.as_flat_samples_u16() {
        Some(deep) => levels(deep.samples, channels),
        None => levels(picture.as_bytes(), channels),
    };
    Grid::new(picture.width() as usize, picture.height() as usize, levels)
}

pub fn encode_png(picture: &Grid<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    image::codecs::png::PngEncoder::new(&mut bytes)
        .write_image(picture.values(), width, height, image::ExtendedColorType::L8)
        .expect("a full grid encodes into memory");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through_png(picture: DynamicImage) -> Frame {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        decode_picture("test.png", bytes.get_ref()).unwrap()
    }

    #[test]
    fn sixteen_bits_keep_their_depth() {
        let deep = image::ImageBuffer::from_raw(2, 1, vec![4095_u16, 17]).unwrap();
        assert_eq!(through_png(DynamicImage::ImageLuma16(deep)).values(), [4095, 17]);
    }

    #[test]
    fn colour_becomes_luma_and_alpha_is_ignored() {
        let red = image::ImageBuffer::from_raw(1, 1, vec![255, 0, 0, 9]).unwrap();
        assert_eq!(through_png(DynamicImage::ImageRgba8(red)).values(), [77]);
    }

    #[test]
    fn a_picture_cut_short_is_named() {
        let bytes = encode_png(&Grid::from_fn(40, 40, |x, y| (x * y) as u8));
        let message = decode_picture("cut.png", &bytes[..200]).unwrap_err().to_string();
        assert!(message.starts_with("The picture “cut.png” is damaged"), "{message}");
    }
}
