//! `kymotract tract`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, Subcommand};
use kymotract::acoustics::{AreaRule, Losses, praat_vocal_tract, read_area_table};
use kymotract::contours::{Articulator, Corpus, Import, Speaker};
use kymotract::job::tract::{
    CorpusFit, ModelSettings, TubeSettings, each_frame_s_acoustics, placed,
};
use kymotract::media::InputFile;
use kymotract::project::parse_mm_per_px;
use kymotract::project::tract::{
    BuildReport, FitReport, FormantsReport, TubeTables, contours_csv, parameters_csv, postures,
    read_parameters, run_tubes,
};
use kymotract::tract::airway::Ends;
use kymotract::tract::build::{BuildSettings, JawRemoval, build};
use kymotract::tract::built_in;
use kymotract::tract::model::Model;
use kymotract::{Error, Result};

use crate::output::{Folder, print_report};

/// Midsagittal contours: articulatory models, tubes and formants.
#[derive(Args)]
#[command(after_help = "Examples:
  kymotract tract tubes contours.csv --out tubes
  kymotract tract build contours.csv --out speaker.model
  kymotract tract fit contours.csv --model speaker.model --out fit")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Overwrite an earlier result
    #[arg(long, global = true)]
    force: bool,
    /// Print the summary as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Builds a model from one speaker's corpus, and scores it on held-out frames
    Build {
        #[command(flatten)]
        contours: Contours,
        /// The file to write
        #[arg(long, value_name = "MODEL")]
        out: PathBuf,
        /// Tongue modes, the jaw aside
        #[arg(long, value_name = "N", default_value_t = BuildSettings::default().tongue_modes)]
        modes: usize,
        /// How the jaw's influence is taken out of the tongue
        #[arg(long, value_enum, default_value_t)]
        jaw_removal: JawRemoval,
        /// More frames of the speaker, in mm, from another source. They are registered on the incisor
        #[arg(long, value_name = "CONTOURS")]
        extra: Option<PathBuf>,
        /// How many of the corpus's frames each extra frame counts for
        #[arg(long, value_name = "W", default_value_t = BuildSettings::default().extra_weight)]
        extra_weight: f64,
    },
    /// Adapts a model to the speaker, and fits it to every frame
    Fit {
        #[command(flatten)]
        contours: Contours,
        /// [default: the built-in model]
        #[arg(long, value_name = "MODEL")]
        model: Option<PathBuf>,
        /// Tongue modes, the jaw aside [default: six of the built-in model's, or all of a built one's]
        #[arg(long, value_name = "N")]
        modes: Option<usize>,
        /// Write contours.csv, parameters.csv and the adapted model into this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Draws a model's contours from a table of its parameters
    Shape {
        parameters: PathBuf,
        /// [default: the built-in model]
        #[arg(long, value_name = "MODEL")]
        model: Option<PathBuf>,
        /// Write contours.csv into this folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Finds each frame's centerline, tubes and formants
    Tubes {
        #[command(flatten)]
        contours: Contours,
        /// From width to area
        #[arg(long, value_enum, default_value_t)]
        area_rule: AreaRule,
        /// Move the centerline's start down by this much
        #[arg(long, value_name = "MM", default_value_t = 0.0, allow_negative_numbers = true, value_parser = parse_end)]
        glottis_mm: f64,
        /// Move the centerline's end forward by this much
        #[arg(long, value_name = "MM", default_value_t = 0.0, allow_negative_numbers = true, value_parser = parse_end)]
        lips_mm: f64,
        /// Write centerline.csv, tubes.csv and formants.csv into this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Also write a Praat VocalTract file for each frame
        #[arg(long, requires = "out")]
        praat: bool,
    },
    /// Finds the formants of a table length_cm,area_cm2, glottis first
    Formants {
        areas: PathBuf,
        /// Hard walls, and no viscosity, heat loss or radiation
        #[arg(long)]
        lossless: bool,
    },
    /// Generates the built-in model from its two sources
    BuiltIn {
        /// Serrurier and Neuschaefer-Rube's 41 speakers, as a table of contours
        anatomies: PathBuf,
        /// Maeda's tongue modes, as a table mode,point,x_mm,y_mm
        x_ray_modes: PathBuf,
        /// The file to write
        #[arg(long, value_name = "MODEL")]
        out: PathBuf,
    },
}

#[derive(Args)]
struct Contours {
    /// A table frame,articulator,point,x_mm,y_mm (or x_px,y_px)
    #[arg(value_name = "CONTOURS")]
    path: PathBuf,
    /// The scale of a table in pixels
    #[arg(long, value_name = "MM", value_parser = parse_mm_per_px)]
    mm_per_px: Option<f64>,
    /// Take a contour for an articulator, as in zunge=tongue. May be repeated
    #[arg(long = "as", value_name = "NAME=ARTICULATOR", value_parser = parse_renaming)]
    renamings: Vec<(String, Articulator)>,
}

fn parse_renaming(text: &str) -> Result<(String, Articulator)> {
    let renaming = text
        .rsplit_once('=')
        .and_then(|(name, part)| Some((name.to_owned(), Articulator::from_name(part)?)));
    let names = || Articulator::all().map(Articulator::name).collect::<Vec<_>>().join(", ");
    renaming
        .ok_or_else(|| Error::Setting(format!("Write NAME=ARTICULATOR, with one of {}.", names())))
}

fn parse_end(text: &str) -> Result<f64> {
    let mm = kymotract::base::number::parse_decimal(text).filter(|mm| mm.abs() <= Ends::MAX_MM);
    mm.ok_or_else(|| {
        Error::Setting(format!("An end moves by up to {} mm either way.", Ends::MAX_MM))
    })
}

impl Contours {
    /// With the seconds that it took from contours in memory.
    fn speaker(&self) -> Result<(Speaker, f64)> {
        let mut corpus = Corpus::read(&InputFile::from_path(&self.path))?;
        let recordings = self.path.with_extension("frames.csv");
        if recordings.exists() {
            corpus.read_recordings(&InputFile::from_path(&recordings))?;
        }
        if self.mm_per_px.is_some() && !corpus.is_in_pixels {
            return Err(Error::Setting("The table's columns are x_mm and y_mm. If they hold pixels, name them x_px and y_px.".into()));
        }
        if let Some((name, _)) =
            self.renamings.iter().find(|(name, _)| !corpus.names.contains(name))
        {
            return Err(Error::Setting(format!(
                "No contour is named “{name}”. The table has {}.",
                corpus.names.join(", ")
            )));
        }
        let import = Import {
            mm_per_unit: self.mm_per_px,
            articulators: self.renamings.iter().cloned().collect(),
            ..Import::default()
        };
        let started = Instant::now();
        Ok((placed(&corpus, &import)?, started.elapsed().as_secs_f64()))
    }
}

fn model_at(path: Option<&Path>) -> Result<Model> {
    path.map_or_else(|| Ok(Model::built_in()), |path| Model::read(&InputFile::from_path(path)))
}

pub fn run(&Arguments { ref command, force, json }: &Arguments) -> Result<()> {
    let claim = |out: &Option<PathBuf>, names: &[&str]| {
        out.as_deref().map(|path| Folder::claim(path, names, force)).transpose()
    };
    match command {
        Command::Build { contours, out, modes, jaw_removal, extra, extra_weight } => {
            let write = Folder::claim_file(out, force)?;
            let speaker = contours.speaker()?.0;
            let extra = extra
                .clone()
                .map(|path| Contours { path, mm_per_px: None, renamings: Vec::new() }.speaker())
                .transpose()?;
            let settings = BuildSettings {
                tongue_modes: *modes,
                jaw_removal: *jaw_removal,
                extra_weight: *extra_weight,
            };
            let built =
                build(&speaker, extra.as_ref().map(|extra| &extra.0), settings, &mut |_| {})?;
            write(&built.model.to_json())?;
            print_report(&BuildReport::new(&speaker, &built), json)
        }
        Command::Fit { contours, model, modes, out } => {
            let folder = claim(out, &["contours.csv", "parameters.csv", "model"])?;
            let (model, speaker) = (model_at(model.as_deref())?, contours.speaker()?.0);
            let fit = CorpusFit::of(
                &speaker,
                &model,
                ModelSettings { tongue_modes: *modes, adaptation: None },
                &mut |_| {},
            )?;
            if let Some(folder) = folder {
                let postures = postures(&speaker, &fit);
                folder.write("contours.csv", contours_csv(&fit.model, &postures).as_bytes())?;
                folder.write("parameters.csv", parameters_csv(&fit.model, &postures).as_bytes())?;
                folder.write("model", fit.model.to_json().as_bytes())?;
            }
            print_report(&FitReport::new(&speaker, &fit), json)
        }
        Command::Shape { parameters, model, out } => {
            let (folder, model) =
                (Folder::claim(out, ["contours.csv"], force)?, model_at(model.as_deref())?);
            let postures = read_parameters(&InputFile::from_path(parameters), &model)?;
            folder.write("contours.csv", contours_csv(&model, &postures).as_bytes())?;
            print_report(&serde_json::json!({ "frames": postures.len(), "notes": [] }), json)
        }
        &Command::Tubes { ref contours, area_rule, glottis_mm, lips_mm, ref out, praat } => {
            let settings = TubeSettings { area_rule, ends: Ends { glottis_mm, lips_mm } };
            tubes(contours, settings, claim(out, &TubeTables::NAMES)?, praat, json)
        }
        Command::Formants { areas, lossless } => {
            let tubes = read_area_table(&InputFile::from_path(areas))?;
            print_report(
                &FormantsReport::new(&tubes, if *lossless { Losses::None } else { Losses::All }),
                json,
            )
        }
        Command::BuiltIn { anatomies, x_ray_modes, out } => {
            let write = Folder::claim_file(out, force)?;
            let model = built_in::generate(
                &InputFile::from_path(anatomies),
                &InputFile::from_path(x_ray_modes),
            )?;
            write(&model.to_json())?;
            print_report(
                &serde_json::json!({ "modes": model.tongue_modes(), "notes": [model.description] }),
                json,
            )
        }
    }
}

fn tubes(
    contours: &Contours,
    settings: TubeSettings,
    folder: Option<Folder>,
    praat: bool,
    json: bool,
) -> Result<()> {
    let (speaker, placing_seconds) = contours.speaker()?;
    let mut tables = folder.as_ref().map(|_| TubeTables::default());
    let (report, _) = run_tubes(&speaker, placing_seconds, settings, tables.as_mut(), &mut |_| {});
    if let Some((folder, tables)) = folder.zip(tables) {
        for (name, text) in TubeTables::NAMES.into_iter().zip(tables.finish()) {
            folder.write(name, text.as_bytes())?;
        }
        let mut written = Ok(());
        if praat {
            each_frame_s_acoustics(&speaker, settings, |index, acoustics| {
                if let (Ok(acoustics), true) = (acoustics, written.is_ok()) {
                    let name = format!("{:06}.VocalTract", speaker.frames[index].number);
                    written = folder.write(&name, praat_vocal_tract(&acoustics.tubes).as_bytes());
                }
            });
        }
        written?;
    }
    print_report(&report, json)
}
