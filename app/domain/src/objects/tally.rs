//! Goes through captions, and notes which of their photos' objects they name and count.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use strum::VariantArray;
use tacit_matcher::composed;

use super::names::{Mention, NameFinder};
use super::{Annotated, Counting, Names, Naming, Omissions, Present, Size, numbers};

/// What all the threads of a count share.
pub struct Tallier {
    annotated: Annotated,
    names: Names,
    finder: NameFinder,
    /// Each category's line of names.
    lines: Vec<usize>,
    /// The place in a [`Tally`] of each photo's first category.
    starts: Vec<usize>,
}

/// What one thread has found.
pub struct Tally {
    captions_by_photo: Vec<usize>,
    /// One for each category of each photo.
    found: Vec<Found>,
    without_photo: usize,
    mentions: Vec<Mention>,
}

#[derive(Clone, Copy, Default)]
struct Found {
    named: usize,
    counted: usize,
    agreeing: usize,
}

impl Tallier {
    pub fn new(annotated: Annotated, names: Names) -> Self {
        let mut completed = names.clone();
        let lines = annotated
            .categories
            .iter()
            .map(|category| completed.line_or_new(category))
            .collect();
        let ends = annotated.photos.iter().scan(0, |end, present| {
            *end += present.len();
            Some(*end)
        });
        Self {
            starts: [0].into_iter().chain(ends).collect(),
            finder: completed.finder(),
            lines,
            names,
            annotated,
        }
    }

    /// Lists the categories that have no line of names, and so are found under their own alone.
    pub fn without_names(&self) -> Vec<&str> {
        let categories = self.annotated.categories.iter().map(String::as_str);
        categories
            .filter(|category| self.names.line_of(category).is_none())
            .collect()
    }

    pub fn new_tally(&self) -> Tally {
        let photos = self.annotated.photos.len();
        Tally {
            captions_by_photo: vec![0; photos],
            found: vec![Found::default(); self.starts[photos]],
            without_photo: 0,
            mentions: Vec::new(),
        }
    }

    /// Notes one caption of the photo with this name, path or address.
    pub fn add(&self, tally: &mut Tally, image: &str, text: &str) {
        let Some(photo) = self.annotated.place_of(image) else {
            tally.without_photo += 1;
            return;
        };
        tally.captions_by_photo[photo] += 1;
        let text = composed(text);
        self.finder.find(&text, &mut tally.mentions);
        let mentions = &tally.mentions;
        for (present, found) in izip!(
            &self.annotated.photos[photo],
            &mut tally.found[self.starts[photo]..]
        ) {
            let own = mentions
                .iter()
                .filter(|mention| mention.line == self.lines[present.category]);
            if own.clone().next().is_none() {
                continue;
            }
            let stated = own
                .filter_map(|mention| numbers::before(&text, mention, mentions))
                .collect_vec();
            // “Two men and three women” are five, and “three dogs, of which two dogs sit” are three.
            let agrees = |count| stated.contains(&count) || stated.iter().sum::<usize>() == count;
            found.named += 1;
            found.counted += usize::from(!stated.is_empty());
            found.agreeing += usize::from(present.count.is_some_and(agrees));
        }
    }

    pub fn finish(&self, tallies: &[Tally]) -> Omissions {
        let mut omissions = Omissions {
            names: self.names.clone(),
            all: Naming::default(),
            sizes: Size::VARIANTS
                .iter()
                .map(|&size| (size, Naming::default()))
                .collect(),
            categories: BTreeMap::new(),
            by_count: BTreeMap::new(),
            crowds: Counting::default(),
            captions: 0,
            captions_without_photo: tallies.iter().map(|tally| tally.without_photo).sum(),
        };
        let mut by_category = vec![Naming::default(); self.annotated.categories.len()];
        for (photo, present) in self.annotated.photos.iter().enumerate() {
            let captions = tallies
                .iter()
                .map(|tally| tally.captions_by_photo[photo])
                .sum();
            if captions > 0 {
                let found = (self.starts[photo]..).map(|place| Found::in_all(tallies, place));
                let objects = present.iter().copied().zip(found).collect_vec();
                add_photo(&mut omissions, &mut by_category, captions, &objects);
            }
        }
        let categories = self.annotated.categories.iter().cloned().zip(by_category);
        omissions.categories = categories
            .filter(|(_, naming)| naming.present() > 0)
            .collect();
        omissions
    }
}

impl Found {
    fn in_all(tallies: &[Tally], place: usize) -> Self {
        let each = tallies.iter().filter_map(|tally| tally.found.get(place));
        each.fold(Self::default(), |sum, found| Self {
            named: sum.named + found.named,
            counted: sum.counted + found.counted,
            agreeing: sum.agreeing + found.agreeing,
        })
    }
}

fn add_photo(
    omissions: &mut Omissions,
    by_category: &mut [Naming],
    captions: usize,
    objects: &[(Present, Found)],
) {
    omissions.captions += captions;
    let add_to = |naming: &mut Naming, size: Option<Size>| {
        let of_size = objects
            .iter()
            .filter(|(present, _)| size.is_none_or(|size| size == present.size));
        let named = of_size.clone().map(|(_, found)| found.named).sum();
        naming.add_photos(captions * of_size.count(), named, 1);
    };
    add_to(&mut omissions.all, None);
    for (&size, naming) in &mut omissions.sizes {
        add_to(naming, Some(size));
    }
    for (present, found) in objects {
        by_category[present.category].add_photos(captions, found.named, 1);
        let counting = Counting {
            in_photos: 1,
            present: captions,
            counted: found.counted,
            agreeing: found.agreeing,
        };
        omissions.add_counting(present.count, counting);
    }
}
