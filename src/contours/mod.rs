//! Files → articulator contours, in one standard position.
//!
//! A [`Corpus`] holds contours as they were traced. An [`Import`] says how to read them, and gives a
//! [`Speaker`]: millimetres, face to the left, pharynx upright, origin between the lips, head held still.

mod articulator;
mod cleaning;
mod corpus;
mod head;
mod orientation;
mod shape;
mod speaker;

pub use articulator::Articulator;
pub use corpus::{Contour, Corpus, Tracing, is_contour_table, is_recording_table};
pub use head::Pose;
pub use shape::{Shape, sampled_tongue, tongue_tip};
pub use speaker::{Finding, Import, PlacedFrame, PointOrder, Reading, Speaker};
