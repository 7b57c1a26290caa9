//! Finished work that earns nothing unless a researcher says so.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PayHold {
    /// More than half of the photos were reported, and have no response.
    MostlyReported,
    /// The worker had already finished the same photos in another browser.
    Repeated,
    /// A researcher has decided against paying.
    Refused,
    /// The same, for repeated work, whose worker is rewarded for the other time.
    RefusedRepeat,
}

impl PayHold {
    /// Decides for a submission that is being finished.
    pub fn at_finish(responses: usize, reported_photos: usize, is_repeat: bool) -> Option<Self> {
        if reported_photos > responses {
            Some(Self::MostlyReported)
        } else {
            is_repeat.then_some(Self::Repeated)
        }
    }

    pub fn awaits_decision(self) -> bool {
        matches!(self, Self::MostlyReported | Self::Repeated)
    }

    /// Tells whether the worker goes without the completion code and the way back. Repeated work
    /// is real work, and a panel gives one person credit once.
    pub fn withholds_code(self) -> bool {
        !self.is_repeat()
    }

    pub fn is_repeat(self) -> bool {
        matches!(self, Self::Repeated | Self::RefusedRepeat)
    }

    pub fn refused(self) -> Self {
        if self.is_repeat() {
            Self::RefusedRepeat
        } else {
            Self::Refused
        }
    }
}
