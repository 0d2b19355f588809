//! Films a simulated larynx from above, a frame at a time.

use async_trait::async_trait;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{CAPTURE_FPS, Larynx};
use crate::Result;
use crate::base::grid::Grid;
use crate::media::{Decoder, Frame, VideoInfo};

const HALF_LENGTH_PX: f32 = 62.0;
const FOLD_WIDTH_PX: f32 = 40.0;
const LUMEN_LEVEL: f32 = 18.0;
/// The medial wall shows between the two edges while the folds close.
const WALL_LEVEL: f32 = 128.0;
const FOLD_LEVEL: f32 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub frames: usize,
    pub size_px: [usize; 2],
    pub zoom: f32,
    /// Clockwise.
    pub tilt_degrees: f32,
    /// Of the glottis from the frame's centre.
    pub offset_px: [f32; 2],
    /// Toward the subject's left.
    pub drift_px_per_s: f32,
    /// The standard deviation, in grey levels.
    pub noise: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            frames: 640,
            size_px: [176, 208],
            zoom: 1.0,
            tilt_degrees: 0.0,
            offset_px: [0.0; 2],
            drift_px_per_s: 0.0,
            noise: 3.0,
        }
    }
}

/// What does not change at one pixel.
#[derive(Clone, Copy)]
struct Place {
    /// Toward the subject's left.
    across_px: f32,
    /// Of the motion at the middle of the glottis.
    motion_share: f32,
    tissue_level: f32,
    light: f32,
}

pub struct SimulatedVideo {
    larynx: Larynx,
    camera: Camera,
    places: Grid<Place>,
    info: VideoInfo,
    next: usize,
}

impl SimulatedVideo {
    pub fn new(larynx: Larynx, camera: Camera) -> Self {
        let [width, height] = camera.size_px;
        let (sin, cos) = libm::sincosf(camera.tilt_degrees.to_radians());
        let places = Grid::from_fn(width, height, |x, y| {
            let x = (x as f32 - (width - 1) as f32 / 2.0 - camera.offset_px[0]) / camera.zoom;
            let y = (y as f32 - (height - 1) as f32 / 2.0 - camera.offset_px[1]) / camera.zoom;
            place(x * cos + y * sin, y * cos - x * sin)
        });
        let info = VideoInfo { frames: camera.frames, width, height, notes: Vec::new() };
        Self { larynx, camera, places, info, next: 0 }
    }

    pub fn frame(&self, index: usize) -> Frame {
        let (upper, visible) = (self.larynx.edges_px(index)[1], self.larynx.visible_px(index));
        let drift_px = self.camera.drift_px_per_s * (index as f64 / CAPTURE_FPS) as f32;
        let zoom = self.camera.zoom;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(index as u64);
        Grid::from_fn(self.info.width, self.info.height, |x, y| {
            let Place { across_px, motion_share, tissue_level, light } = self.places[(x, y)];
            let across_px = across_px - drift_px;
            let share_within = |[left, right]: [f32; 2]| {
                soft_step(zoom * (left * motion_share - across_px))
                    - soft_step(zoom * (-right * motion_share - across_px))
            };
            let level = tissue_level
                + (WALL_LEVEL - tissue_level) * share_within(upper)
                + (LUMEN_LEVEL - WALL_LEVEL) * share_within(visible);
            // Four even bytes sum to nearly a Gaussian, of mean 510 and deviation 147.8.
            let bytes: u32 = rng.random::<u32>().to_le_bytes().into_iter().map(u32::from).sum();
            let noise = (bytes as f32 - 510.0) / 147.8 * self.camera.noise;
            (light * level + noise + 0.5).clamp(0.0, 255.0) as u16
        })
    }
}

/// From 0 to 1 over about two pixels, as a lens blurs an edge.
fn soft_step(px: f32) -> f32 {
    let t = (px * 0.35 + 0.5).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn place(across_px: f32, along_px: f32) -> Place {
    let bell = |distance: f32| libm::expf(-distance * distance);
    let along = along_px / HALF_LENGTH_PX;
    // The folds taper toward the front, and the ventricles lie in shadow beside them.
    let outward = libm::hypotf(
        across_px / (FOLD_WIDTH_PX * (1.0 - 0.18 * along.clamp(-2.0, 2.0))),
        along / 1.25,
    );
    let fold = soft_step(8.0 * (1.0 - outward));
    let vessels = 4.0 * libm::sinf(0.55 * across_px + 1.5 * libm::sinf(0.05 * along_px));
    let glints = [(22.0, -14.0), (-25.0, 21.0), (-52.0, -35.0)]
        .map(|(x, y)| 90.0 * bell(libm::hypotf(across_px - x, 0.6 * (along_px - y)) / 1.8));
    let surround = 135.0 - 75.0 * bell((outward - 1.12) / 0.16);
    Place {
        across_px,
        motion_share: (1.0 - along * along).max(0.0),
        tissue_level: fold * (FOLD_LEVEL + vessels)
            + (1.0 - fold) * surround
            + glints.iter().sum::<f32>(),
        light: 0.25 + 0.75 * bell(libm::hypotf(across_px, along_px) / 125.0),
    }
}

#[async_trait(?Send)]
impl Decoder for SimulatedVideo {
    fn info(&self) -> &VideoInfo {
        &self.info
    }

    async fn seek(&mut self, frame: usize) -> Result<usize> {
        self.next = frame;
        Ok(frame)
    }

    async fn next_frame(&mut self) -> Result<Option<Frame>> {
        self.next += 1;
        Ok((self.next <= self.info.frames).then(|| self.frame(self.next - 1)))
    }
}
