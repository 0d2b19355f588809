//! Colours. Pairs differ in lightness as well as hue, for readers who are colour-blind.

use plotters::style::RGBColor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    pub paper: RGBColor,
    pub ink: RGBColor,
    pub faint_ink: RGBColor,
    /// Left, right.
    pub sides: [RGBColor; 2],
    pub flow: RGBColor,
    pub model: RGBColor,
}

impl Theme {
    pub const LIGHT: Self = Self {
        paper: RGBColor(255, 255, 255),
        ink: RGBColor(23, 32, 43),
        faint_ink: RGBColor(88, 101, 117),
        sides: [RGBColor(106, 61, 190), RGBColor(0, 150, 115)],
        flow: RGBColor(14, 105, 170),
        model: RGBColor(204, 96, 0),
    };

    pub const DARK: Self = Self {
        paper: RGBColor(22, 28, 36),
        ink: RGBColor(230, 235, 241),
        faint_ink: RGBColor(151, 164, 180),
        sides: [RGBColor(176, 140, 255), RGBColor(84, 226, 176)],
        flow: RGBColor(92, 184, 245),
        model: RGBColor(255, 167, 66),
    };
}

// What is drawn on the kymogram has the same colour in either theme, as the picture does.

/// Lower, upper.
pub const LEVELS: [RGBColor; 2] = [RGBColor(41, 199, 247), RGBColor(255, 157, 36)];
pub const SEEN: RGBColor = RGBColor(255, 255, 255);
pub const TREND: RGBColor = RGBColor(157, 240, 132);
pub const FORECAST: RGBColor = RGBColor(255, 122, 217);
pub const WALL: RGBColor = RGBColor(255, 84, 84);
pub const CORRECTED: RGBColor = RGBColor(255, 225, 77);
pub const MASK: RGBColor = RGBColor(132, 96, 255);
pub const CLOSURE: RGBColor = RGBColor(226, 54, 84);
pub const NO_PICTURE: RGBColor = RGBColor(34, 40, 49);
