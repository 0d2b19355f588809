//! One recording, saved in each form that is read.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use kymotract::base::grid::Grid;
use kymotract::media::mp4::H264Track;
use kymotract::media::{InputFile, encode_png};
use kymotract::simulate::{Camera, Larynx, SimulatedVideo};
use tempfile::{TempDir, tempdir};

use crate::support::{assert_near, ffmpeg, refusal, report};

const FRAMES: usize = 160;
const F0: f64 = 125.0 / 4000.0;

/// The right fold, on the picture's left, moves more.
fn video() -> SimulatedVideo {
    let larynx = Larynx { amplitude_px: [7.0, 12.0], ..Larynx::default() };
    SimulatedVideo::new(larynx, Camera { frames: FRAMES, size_px: [120, 150], ..Camera::default() })
}

/// A scratch folder, and in it a folder of pictures whose numbers are not padded.
pub fn pictures() -> (TempDir, PathBuf) {
    let scratch = tempdir().unwrap();
    let (folder, video) = (scratch.path().join("frames"), video());
    fs::create_dir(&folder).unwrap();
    for frame in 0..FRAMES {
        fs::write(
            folder.join(format!("f{frame}.png")),
            encode_png(&video.frame(frame).map(|level| level as u8)),
        )
        .unwrap();
    }
    (scratch, folder)
}

pub fn encoded(folder: &Path, options: &str, name: &str) -> PathBuf {
    let file = folder.with_file_name(name);
    ffmpeg(folder.join("f%d.png"), options, &file);
    file
}

#[test]
fn lossless_forms_give_the_very_same_result() {
    let (scratch, folder) = pictures();
    let expected = report(&folder, &[]);
    assert_near(expected["f0_cycles_per_frame"].as_f64(), F0, 1e-4);

    let zipped = scratch.path().join("frames.zip");
    let mut zip = zip::ZipWriter::new(fs::File::create(&zipped).unwrap());
    for frame in (0..FRAMES).rev() {
        zip.start_file(format!("take 1/F{frame}.PNG"), zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(&fs::read(folder.join(format!("f{frame}.png"))).unwrap()).unwrap();
    }
    zip.finish().unwrap();
    let videos = [("-c:v ffv1", "grey.mkv"), ("-c:v libx264rgb -qp 0", "rgb: -i.mp4")];
    for form in
        videos.map(|(options, name)| encoded(&folder, options, name)).into_iter().chain([zipped])
    {
        assert_eq!(report(&form, &[]), expected, "{}", form.display());
    }
    let others: Vec<String> =
        (1..FRAMES).rev().map(|frame| format!("{}/f{frame}.png", folder.display())).collect();
    assert_eq!(
        report(folder.join("f0.png"), &others.iter().map(String::as_str).collect::<Vec<_>>()),
        expected
    );
}

#[test]
fn lossy_forms_give_the_same_measures() {
    let (scratch, folder) = pictures();
    let open_quotient = report(&folder, &[])["open_quotient"].as_f64().unwrap();
    let jpegs = scratch.path().join("jpeg");
    fs::create_dir(&jpegs).unwrap();
    ffmpeg(folder.join("f%d.png"), "-q:v 3", jpegs.join("%04d.jpg"));
    let videos = [
        ("-pix_fmt yuv420p -bf 3", "b.mp4"),
        ("-pix_fmt yuv420p10le", "deep.mp4"),
        ("-c:v mjpeg -q:v 3", "m.avi"),
    ];
    for form in
        videos.map(|(options, name)| encoded(&folder, options, name)).into_iter().chain([jpegs])
    {
        let report = report(&form, &[]);
        assert_eq!(report["frames"], FRAMES);
        assert_near(report["f0_cycles_per_frame"].as_f64(), F0, 1e-4);
        assert_near(report["open_quotient"].as_f64(), open_quotient, 0.02);
    }
}

#[test]
fn a_range_of_a_video_starts_at_the_very_frame() {
    let (_scratch, folder) = pictures();
    let video = encoded(&folder, "-c:v ffv1", "grey.mkv");
    assert_eq!(report(video, &["--frames", "37:150"]), report(&folder, &["--frames", "37:150"]));
}

#[test]
fn a_kymogram_reads_the_same_with_time_downward_or_rightward() {
    let (scratch, video) = (tempdir().unwrap(), video());
    let frames: Vec<_> = (0..FRAMES).map(|frame| video.frame(frame)).collect();
    let down = Grid::from_fn(120, FRAMES, |x, frame| frames[frame][(x, 75)] as u8);
    // The top is the subject's left, which is on the right of the video.
    let right = Grid::from_fn(FRAMES, 120, |frame, y| down[(119 - y, frame)]);
    let [down, right] =
        [(down, "down", "right"), (right, "right", "down")].map(|(picture, axis, wrong_axis)| {
            let file = scratch.path().join(format!("{axis}.png"));
            fs::write(&file, encode_png(&picture)).unwrap();
            assert!(refusal(&file, &["--time-axis", wrong_axis]).contains("No vibration"));
            let mut report = report(file, &[]);
            assert_eq!(report["time_axis"].take(), axis);
            report
        });
    assert_eq!(down, right);
    assert!(
        down["right"]["peak_px"].as_f64().unwrap()
            > down["left"]["peak_px"].as_f64().unwrap() + 3.0
    );
}

#[test]
fn one_frame_is_not_a_kymogram_and_mixed_sizes_are_not_a_video() {
    let (_scratch, folder) = pictures();
    assert!(
        refusal(folder.join("f15.png"), &[]).contains("a single picture is read as a kymogram")
    );
    fs::write(folder.join("f90.png"), encode_png(&Grid::filled(9, 9, 0))).unwrap();
    assert!(refusal(&folder, &[]).contains("f90.png” is 9×9"));
}

#[test]
fn an_mp4_restarts_only_where_no_frame_is_reordered_across() {
    let (_scratch, folder) = pictures();
    let restart = |options, name| {
        let mut track =
            H264Track::open(&InputFile::from_path(&encoded(&folder, options, name))).unwrap();
        assert_eq!((track.info.frames, track.info.width, track.info.height), (FRAMES, 120, 150));
        [0, 49, 50, 159].map(|frame| track.restart_point(frame).unwrap())
    };
    assert_eq!(restart("-x264-params keyint=50:scenecut=0", "closed.mp4"), [0, 0, 50, 150]);
    assert_eq!(restart("-x264-params keyint=50:scenecut=0:open-gop=1", "open.mp4"), [0; 4]);
}
