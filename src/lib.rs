//! Fits a biomechanical model of the vocal folds to high-speed laryngeal video, and an
//! articulatory model of the vocal tract to midsagittal contours.
//!
//! Data flows through the modules in this order, and each imports only from those before it:
//! [`base`], [`media`], [`glottis`], [`kymogram`], [`folds`], [`simulate`], [`contours`],
//! [`acoustics`], [`tract`], [`job`], [`project`], [`figures`].
//!
//! ```
//! use kymotract::job::{Recording, Settings};
//! use kymotract::project::{Calibration, Report};
//! use kymotract::simulate::Sample;
//!
//! let mut recording = Recording::simulated(Sample::Healthy);
//! let analysis = pollster::block_on(recording.analyse(&Settings::default(), &mut |_| {}))?;
//! let calibration = Calibration { capture_fps: Some(4000.0), mm_per_px: None };
//! let report = Report::new(&analysis, calibration);
//! assert!((report.f0_hz.unwrap() - 125.0).abs() < 1.0);
//! # Ok::<(), kymotract::Error>(())
//! ```

pub mod acoustics;
pub mod base;
pub mod contours;
pub mod figures;
pub mod folds;
pub mod glottis;
pub mod job;
pub mod kymogram;
pub mod media;
pub mod project;
pub mod simulate;
pub mod tract;

pub use base::error::{Error, Result};
