//! The kinds of mismatch with Prolific, and the record that a researcher has dealt with one.

use crate::id::SubmissionId;
use crate::money::Money;

/// A way in which the two records can disagree. It displays as its name in the database and in
/// forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MismatchKind {
    TimedOut,
    StillActive,
    WrongCode,
    Unfinished,
    ScreenedOut,
    Unknown,
    Unlisted,
    NotApproved,
    Unrecorded,
    ForeignBonus,
    Overpaid,
    NotShown,
    GrantStands,
    GrantHidesShortfall,
    RewardRaised,
}

impl MismatchKind {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::TimedOut => {
                "Finished here, but timed out on Prolific. Decide there whether to approve it."
            }
            Self::StillActive => {
                "Finished here, but still active on Prolific. Its approval is left for later."
            }
            Self::WrongCode => {
                "Finished here, but Prolific has NOCODE or another code. That is no ground for rejection."
            }
            Self::Unfinished => {
                "Awaiting review on Prolific, but unfinished here. It is not in the list to approve."
            }
            Self::ScreenedOut => {
                "Screened out by the survey, and awaiting review on Prolific. It is not in the list to approve, so decide there what it is paid."
            }
            Self::Unknown => {
                "Awaiting review on Prolific, but unknown here. It is not in the list to approve."
            }
            Self::Unlisted => {
                "Finished here, but Prolific does not list it. Unless you imported an older export or one of another run, its ids were made up."
            }
            Self::ForeignBonus => {
                "Prolific has paid a bonus in another currency, which is not counted. If it covers what is due here, record that as paid."
            }
            Self::NotApproved => {
                "Prolific was asked to approve it, and has not. It is in the list to approve again."
            }
            Self::Unrecorded => {
                "Prolific has paid more bonus than the ledger holds. The difference counts as paid."
            }
            Self::Overpaid => "More bonus has been paid or set aside than is now owed.",
            Self::NotShown => {
                "The ledger holds a bonus that Prolific still does not show. If it was never paid, make its payment due again."
            }
            Self::GrantStands => {
                "Returned or rejected, but the bonus that a researcher set is still due."
            }
            Self::GrantHidesShortfall => {
                "Prolific’s reward is below the promised base, and the bonus that a researcher set may not make up for it. Look at that bonus again."
            }
            Self::RewardRaised => {
                "Prolific’s reward has risen, perhaps before this was approved. The bonus still makes up for the lower one; if Prolific paid the higher, set it without the shortfall."
            }
        }
    }
}

/// Names a mismatch that a researcher has dealt with. One over another sum is a new mismatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cleared {
    pub submission: SubmissionId,
    pub kind: MismatchKind,
    pub amount: Money,
}
