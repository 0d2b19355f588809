//! What can be drawn over the kymogram, and which of it is.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    Mask,
    Contours,
    Wall,
    Midline,
    Classes,
    Particles,
    Forecast,
    WithoutWall,
    Intervals,
    Fitted,
}

impl Layer {
    pub const SEEN: [Self; 4] = [Self::Mask, Self::Contours, Self::Wall, Self::Classes];
    pub const INFERRED: [Self; 6] = [
        Self::Midline,
        Self::Particles,
        Self::Forecast,
        Self::WithoutWall,
        Self::Intervals,
        Self::Fitted,
    ];

    pub fn name(self) -> &'static str {
        [
            "Mask",
            "Contours",
            "Wall",
            "Midline",
            "Edge classes",
            "Particles",
            "Forecast",
            "Without wall",
            "90% bands",
            "Fitted edges",
        ][self as usize]
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Mask => "The open glottis after thresholding, erosion and dilation",
            Self::Contours => "Each fold's visible edge, to a fraction of a pixel",
            Self::Wall => {
                "The outer border of the grey medial wall: the upper edge, seen while the folds close"
            }
            Self::WithoutWall => {
                "The upper edges as inferred with the wall withheld, to be checked against it"
            }
            Self::Midline => "The midline, with opening and closing instants",
            Self::Classes => {
                "Whether each contour point is an upper or a lower edge, and where they cross"
            }
            Self::Particles => "A few draws from the posterior in each cycle",
            Self::Forecast => "Each cycle as the model runs through it without seeing it",
            Self::Intervals => "The 90% credible interval of each fitted edge",
            Self::Fitted => "The model's four edges: solid where visible, dashed where hidden",
        }
    }
}

/// Which layers are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layers([bool; 10]);

impl Default for Layers {
    fn default() -> Self {
        [Layer::Contours, Layer::Wall, Layer::Intervals, Layer::Fitted]
            .into_iter()
            .fold(Self([false; 10]), Self::toggled)
    }
}

impl Layers {
    pub fn shows(self, layer: Layer) -> bool {
        self.0[layer as usize]
    }

    pub fn toggled(mut self, layer: Layer) -> Self {
        self.0[layer as usize] ^= true;
        self
    }
}
