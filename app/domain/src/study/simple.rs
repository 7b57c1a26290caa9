//! A study that follows from its photos, its instructions and who takes part.

use std::cmp::Reverse;

use super::image_groups::ImageGroups;
use super::lexicon::Lexicon;
use super::{ConditionKey, ConditionSpec, Key, Mistake, Setting, Settings, StudySpec};
use crate::parse::{Invalid, Slug};
use crate::prolific::CompletionCode;
use crate::recruitment::Recruitment;
use crate::words::{grouped, plural};

/// The names of the conditions, of which there are at most this many.
pub const LETTERS: [&str; 4] = ["A", "B", "C", "D"];

const USUAL_PHOTOS_EACH: usize = 10;
/// A page is longer than this only if the photos need it to be.
const COMFORTABLE_PHOTOS_EACH: usize = 30;

#[derive(Clone, Debug)]
pub struct SimpleStudy {
    pub slug: Slug,
    /// One text for each of the [`LETTERS`], which may be empty.
    pub instructions: Vec<String>,
    pub recruitment: Recruitment,
    pub people: usize,
    pub has_keywords: bool,
    /// Further settings as they were typed.
    pub more: Vec<(Setting, String)>,
}

/// How the photos are shared among the people who get the same instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sharing {
    pub photos_each: usize,
    pub groups: usize,
    pub captions_per_photo: usize,
}

impl Sharing {
    /// Gives work to as many of the people as it can, so that every photo gets as many captions as
    /// every other. Returns `None` if they are too few for the photos.
    pub fn of(photos: usize, people: usize) -> Option<Self> {
        let fewest = photos.div_ceil(people.max(1)).max(1);
        let most =
            (fewest.max(COMFORTABLE_PHOTOS_EACH).min(photos)).min(Settings::MAX_ITEMS_PER_WORKER);
        let with_size = |size| {
            let groups = ImageGroups::new(photos, size).groups;
            Self {
                photos_each: photos.div_ceil(groups),
                groups,
                captions_per_photo: (people / groups).min(Settings::MAX_RESPONSES_PER_ITEM),
            }
        };
        let possible = (fewest..=most)
            .map(with_size)
            .filter(|sharing| sharing.places() > 0);
        possible.min_by_key(|sharing| {
            (
                Reverse(sharing.places()),
                sharing.photos_each.abs_diff(USUAL_PHOTOS_EACH),
            )
        })
    }

    pub fn places(self) -> usize {
        self.groups * self.captions_per_photo
    }
}

impl SimpleStudy {
    /// Returns the whole study for a set with this many photos. Only Prolific needs the `code`.
    pub fn spec(
        &self,
        set: &Slug,
        photos: usize,
        code: &CompletionCode,
    ) -> Result<StudySpec, Invalid> {
        let conditions = self.conditions()?;
        let sharing = self.sharing(photos, conditions.len())?;
        let is_on_prolific = self.recruitment == Recruitment::Prolific;
        let mut typed = self.more.clone();
        typed.retain(|(_, text)| !text.trim().is_empty());
        typed.extend([
            (Setting::Slug, self.slug.to_string()),
            (Setting::Title, "Describe some photos".into()),
            (Setting::ImageSet, set.to_string()),
            (Setting::Recruitment, self.recruitment.to_string()),
            (Setting::ImagesPerWorker, sharing.photos_each.to_string()),
            (
                Setting::CaptionsPerImage,
                sharing.captions_per_photo.to_string(),
            ),
            // The paper allowed a minute for each photo.
            (Setting::Estimate, format!("{}m", sharing.photos_each)),
            (
                Setting::AbandonAfter,
                format!("{}m", sharing.photos_each.max(45)),
            ),
            (
                Setting::HourlyRate,
                if is_on_prolific { "15" } else { "0" }.into(),
            ),
        ]);
        typed.extend(is_on_prolific.then(|| (Setting::CompletionCode, code.to_string())));
        Ok(StudySpec {
            settings: Settings::read(&typed).map_err(first_of)?,
            conditions,
            lexicon: if self.has_keywords {
                Lexicon::paper()
            } else {
                Lexicon::none()
            },
        })
    }

    /// Says how much each person has to do, and whether there is a place for everyone.
    pub fn summary(&self, photos: usize) -> Result<String, Invalid> {
        let conditions = self.conditions()?.len();
        let sharing = self.sharing(photos, conditions)?;
        let each = match photos / sharing.groups {
            fewer if fewer < sharing.photos_each => format!("{fewer} or {}", sharing.photos_each),
            _ => sharing.photos_each.to_string(),
        };
        let mut sentences = vec![format!(
            "Each person describes {each} of the {}, and each photo gets {}{}.",
            plural(photos, "photo"),
            plural(sharing.captions_per_photo, "caption"),
            if conditions > 1 {
                " under each of the instructions"
            } else {
                ""
            },
        )];
        let places = sharing.places() * conditions;
        if places < self.people {
            sentences.push(format!(
                "That takes {} of the {} people. Anyone further who comes while others are at work writes extra captions, which are kept apart, and once the work is done they are turned away.",
                grouped(places),
                grouped(self.people),
            ));
        }
        Ok(sentences.join(" "))
    }

    fn conditions(&self) -> Result<Vec<ConditionSpec>, Invalid> {
        let written = LETTERS
            .iter()
            .zip(&self.instructions)
            .filter(|(_, text)| !text.trim().is_empty());
        let read = |(&letter, text): (&&str, &String)| {
            let typed = [
                (ConditionKey::Name, letter.into()),
                (ConditionKey::Instructions, text.clone()),
            ];
            ConditionSpec::read(&typed).map_err(first_of)
        };
        let conditions: Vec<_> = written.map(read).collect::<Result<_, _>>()?;
        if conditions.is_empty() {
            return Err(Invalid("write the instructions".into()));
        }
        Ok(conditions)
    }

    fn sharing(&self, photos: usize, conditions: usize) -> Result<Sharing, Invalid> {
        if photos == 0 {
            return Err(Invalid("there are no photos".into()));
        }
        Sharing::of(photos, self.people / conditions).ok_or_else(|| {
            let needed = conditions * photos.div_ceil(Settings::MAX_ITEMS_PER_WORKER);
            Invalid(format!(
                "this takes at least {} people, since each gets only one of the instructions, and at most {} photos",
                grouped(needed),
                Settings::MAX_ITEMS_PER_WORKER,
            ))
        })
    }
}

fn first_of<K: Key>(mistakes: Vec<Mistake<K>>) -> Invalid {
    let first = mistakes.into_iter().next();
    Invalid(first.map_or_else(String::new, |first| {
        format!("{}: {}", first.key.label(), first.problem)
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn pages_stay_near_ten_photos_unless_that_would_leave_someone_out() {
        let shared = |photos, people| {
            Sharing::of(photos, people)
                .map(|sharing| (sharing.photos_each, sharing.captions_per_photo))
        };
        assert_eq!(shared(30, 3), Some((10, 1)));
        assert_eq!(shared(30, 6), Some((10, 2)));
        assert_eq!(shared(30, 7), Some((30, 7)));
        assert_eq!(shared(4, 5), Some((4, 5)));
        assert_eq!(shared(200, 2), Some((100, 1)));
        assert_eq!(shared(201, 2), None);
        assert_eq!(shared(5, 0), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_study_has_the_places_that_were_promised_and_needs_nobody_more(photos in 1..2_000_usize, people in 20..300_usize) {
            let sharing = Sharing::of(photos, people).unwrap();
            prop_assert_eq!(ImageGroups::new(photos, sharing.photos_each).groups, sharing.groups);
            prop_assert!((people.div_ceil(2)..=people).contains(&sharing.places()));
        }
    }
}
