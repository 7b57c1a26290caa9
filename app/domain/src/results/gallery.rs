//! What the gallery shows of a study: its filters, its orders and its tiles.

use strum::VariantArray;

use super::caption::UNLABELLED;
use crate::checks::check::CheckOutcome;
use crate::collect::signals::Signal;
use crate::id::{CaptionId, ImageId};
use crate::parse::{self, Invalid};
use crate::tags::Tag;
use crate::words;

pub const TILES_PER_PAGE: usize = 48;
pub const MAX_FOR_ONE_PHOTO: usize = 500;
/// A later page would take long to find, and is better reached by a filter.
pub const MAX_PAGES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    #[default]
    Photo,
    Newest,
    Longest,
    Shortest,
    Condition,
    Worker,
}

impl Order {
    pub fn label(self) -> &'static str {
        match self {
            Self::Photo => "By photo",
            Self::Newest => "Newest first",
            Self::Longest => "Longest first",
            Self::Shortest => "Shortest first",
            Self::Condition => "By condition",
            Self::Worker => "By worker",
        }
    }
}

/// The captions to show. An empty value is no filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    pub text: String,
    pub condition: String,
    /// An id or a pseudonym.
    pub worker: String,
    pub type_name: String,
    pub keyword: String,
    /// One of [`Self::LABELS`].
    pub label: String,
    pub min_words: Option<usize>,
    pub max_words: Option<usize>,
    pub signal: Option<Signal>,
    pub check: Option<CheckOutcome>,
    pub tag: Option<Tag>,
    /// Shows the captions that are set aside, in place of those that count.
    pub is_set_aside: bool,
    pub order: Order,
}

impl Search {
    pub const LABELS: [&str; 4] = ["true", "false", "unsure", UNLABELLED];

    /// Reads the parameters of the gallery's address, which `value` gives by their names.
    pub fn read<'a>(value: &dyn Fn(&str) -> &'a str) -> Result<Self, Invalid> {
        let text = |name| words::clean(words::truncate(value(name), 200));
        let given = |name| Some(value(name).trim()).filter(|text| !text.is_empty());
        let length = |name| given(name).map(|text| parse::whole_number(text, 0..=100_000));
        Ok(Self {
            text: text("text"),
            condition: text("condition"),
            worker: text("worker"),
            type_name: text("type"),
            keyword: text("keyword"),
            label: text("label"),
            min_words: length("min_words").transpose()?,
            max_words: length("max_words").transpose()?,
            signal: given("signal").map(parse::variant).transpose()?,
            check: given("check").map(parse::variant).transpose()?,
            tag: given("tag").map(str::parse).transpose()?,
            is_set_aside: given("set_aside").is_some(),
            order: given("order")
                .map(parse::variant)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    /// Returns the parameters that [`Self::read`] takes back, without those that say nothing.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let order = Some(self.order).filter(|&order| order != Order::default());
        let all = [
            ("text", Some(self.text.clone())),
            ("condition", Some(self.condition.clone())),
            ("worker", Some(self.worker.clone())),
            ("type", Some(self.type_name.clone())),
            ("keyword", Some(self.keyword.clone())),
            ("label", Some(self.label.clone())),
            ("min_words", self.min_words.map(|words| words.to_string())),
            ("max_words", self.max_words.map(|words| words.to_string())),
            ("signal", self.signal.map(|signal| signal.to_string())),
            ("check", self.check.map(|outcome| outcome.to_string())),
            ("tag", self.tag.as_ref().map(Tag::as_filter)),
            ("set_aside", self.is_set_aside.then(|| "true".into())),
            ("order", order.map(|order| <&str>::from(order).into())),
        ];
        let given = |(name, value): (_, Option<String>)| {
            Some((name, value.filter(|value| !value.is_empty())?))
        };
        all.into_iter().filter_map(given).collect()
    }

    pub fn filters_hits(&self) -> bool {
        !(self.type_name.is_empty() && self.keyword.is_empty() && self.label.is_empty())
    }
}

/// A photo with those of its captions that follow each other in the search's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub image: ImageId,
    pub first_caption: CaptionId,
    pub captions: usize,
}

/// The first tiles of a search.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub tiles: Vec<Tile>,
    /// No further caption matches.
    pub is_complete: bool,
}

/// The tiles before and after a photo's, by their places in the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Neighbours {
    pub previous: Option<(usize, ImageId)>,
    pub next: Option<(usize, ImageId)>,
}

impl Found {
    /// Finds the neighbours of a photo that was opened at this place. If its tile has since left the
    /// search, as an unlabelled one does once it is labelled, the next has moved into that place.
    pub fn neighbours(&self, image: ImageId, opened_at: Option<usize>) -> Neighbours {
        let at = |place: usize| Some((place, self.tiles.get(place)?.image));
        let first_tile = || self.tiles.iter().position(|tile| tile.image == image);
        let Some(place) = opened_at.or_else(first_tile) else {
            return Neighbours::default();
        };
        let is_still_there = at(place).is_some_and(|(_, there)| there == image);
        Neighbours {
            previous: place.checked_sub(1).and_then(at),
            next: at(place + usize::from(is_still_there)),
        }
    }

    /// Returns the first caption of the tile that follows a photo which was opened at this place.
    pub fn following(&self, image: ImageId, opened_at: usize) -> Option<CaptionId> {
        let (place, _) = self.neighbours(image, Some(opened_at)).next?;
        Some(self.tiles[place].first_caption)
    }

    /// Returns the place at which the photo must count as opened for that tile to be its next.
    pub fn place_before(&self, image: ImageId, following: CaptionId) -> Option<usize> {
        let place = (self.tiles.iter()).position(|tile| tile.first_caption == following)?;
        let own = place.checked_sub(1);
        Some(
            own.filter(|&own| self.tiles[own].image == image)
                .unwrap_or(place),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_photo_is_passed_over_when_one_leaves_the_search() {
        let tile = |image| Tile {
            image: ImageId(image),
            first_caption: CaptionId(image),
            captions: 1,
        };
        let found = Found {
            tiles: [1, 3, 4].map(tile).into(),
            is_complete: true,
        };
        let next = |image, at| found.neighbours(ImageId(image), at).next;
        assert_eq!(next(3, Some(1)), Some((2, ImageId(4))));
        assert_eq!(next(3, None), Some((2, ImageId(4))));
        assert_eq!(next(2, Some(1)), Some((1, ImageId(3))));
        assert_eq!(next(4, Some(2)), None);
    }

    #[test]
    fn the_next_photo_stays_the_same_when_an_earlier_tile_leaves_too() {
        let found = |tiles: &[(i64, i64)]| Found {
            tiles: (tiles.iter())
                .map(|&(image, caption)| Tile {
                    image: ImageId(image),
                    first_caption: CaptionId(caption),
                    captions: 1,
                })
                .collect(),
            is_complete: true,
        };
        let before = found(&[(1, 10), (2, 20), (1, 11), (3, 30)]);
        let following = before.following(ImageId(1), 2).unwrap();
        for after in [
            found(&[(2, 20), (3, 30)]),
            found(&[(2, 20), (1, 11), (3, 30)]),
        ] {
            let place = after.place_before(ImageId(1), following);
            let (_, next) = after.neighbours(ImageId(1), place).next.unwrap();
            assert_eq!(next, ImageId(3));
        }
    }
}
