//! Goes through captions, and notes which of their photos' objects they name and count.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use strum::VariantArray;

use super::names::{Mention, NameFinder};
use super::{
    Annotated, AnnotatedPhoto, Counting, Names, Naming, Omissions, Present, Size, Unnamed, numbers,
};
use crate::audit::{Example, Reservoir};
use crate::author::Author;
use crate::words::composed;

/// An audit keeps this many captions that leave a category out.
const EXAMPLES: usize = 6;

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
    /// One for each category.
    examples: Vec<Reservoir<Unnamed>>,
    without_photo: usize,
    mentions: Vec<Mention>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Found {
    named: u32,
    counted: u32,
    agreeing: u32,
}

/// What one of a study's captions says of its photo's objects.
pub struct ReadCaption {
    author: Author,
    photo: usize,
    found: Vec<Found>,
}

impl Tallier {
    pub fn new(annotated: Annotated, names: Names) -> Self {
        let mut completed = names.clone();
        let lines = annotated
            .categories
            .iter()
            .map(|category| completed.line_or_new(category))
            .collect();
        let ends = annotated.photos.iter().scan(0, |end, photo| {
            *end += photo.present.len();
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

    /// Warns of the categories that have no line of names.
    pub fn warning(&self) -> Option<String> {
        self.names.clone().complete(&self.annotated.categories)
    }

    pub(crate) fn categories(&self) -> &[String] {
        &self.annotated.categories
    }

    pub(crate) fn photo_of(&self, caption: &ReadCaption) -> &AnnotatedPhoto {
        &self.annotated.photos[caption.photo]
    }

    pub fn new_tally(&self) -> Tally {
        let photos = self.annotated.photos.len();
        Tally {
            captions_by_photo: vec![0; photos],
            found: vec![Found::default(); self.starts[photos]],
            examples: vec![Reservoir::new(EXAMPLES); self.lines.len()],
            without_photo: 0,
            mentions: Vec::new(),
        }
    }

    /// Gives what a [`composed`] text says of each category in the photo.
    fn find<'a>(
        &'a self,
        photo: usize,
        text: &'a str,
        mentions: &'a mut Vec<Mention>,
    ) -> impl Iterator<Item = Found> {
        self.finder.find(text, mentions);
        let mentions = &*mentions;
        self.annotated.photos[photo]
            .present
            .iter()
            .map(move |present| {
                let own = mentions
                    .iter()
                    .filter(|mention| mention.line == self.lines[present.category]);
                if own.clone().next().is_none() {
                    return Found::default();
                }
                let stated = own
                    .filter_map(|mention| numbers::before(text, mention, mentions))
                    .collect_vec();
                // “Two men and three women” are five, and “three dogs, of which two dogs sit” are three.
                let agrees =
                    |count| stated.contains(&count) || stated.iter().sum::<usize>() == count;
                Found {
                    named: 1,
                    counted: (!stated.is_empty()).into(),
                    agreeing: present.count.is_some_and(agrees).into(),
                }
            })
    }

    /// Notes one caption of the photo with this name, path or address. With a priority, it may be drawn as an example.
    pub fn add(
        &self,
        tally: &mut Tally,
        image: &str,
        text: &str,
        priority: Option<u64>,
        example: impl Fn() -> Example,
    ) {
        let Some(place) = self.annotated.place_of(image) else {
            tally.without_photo += 1;
            return;
        };
        tally.captions_by_photo[place] += 1;
        let photo = &self.annotated.photos[place];
        let text = composed(text);
        for (present, found, sum) in izip!(
            &photo.present,
            self.find(place, &text, &mut tally.mentions),
            &mut tally.found[self.starts[place]..]
        ) {
            *sum = sum.plus(found);
            if let Some(priority) = priority.filter(|_| found.named == 0) {
                tally.examples[present.category].offer(priority, || Unnamed {
                    caption: example(),
                    boxes: photo.boxes_of(present.category),
                });
            }
        }
    }

    pub(crate) fn read(&self, author: Author, photo: usize, text: &str) -> ReadCaption {
        ReadCaption {
            author,
            photo,
            found: self.find(photo, &composed(text), &mut Vec::new()).collect(),
        }
    }

    /// Gives each category in the caption's photo, and whether it is named.
    pub(crate) fn chances<'a>(
        &'a self,
        caption: &'a ReadCaption,
    ) -> impl Iterator<Item = (Present, bool)> {
        self.photo_of(caption)
            .present
            .iter()
            .zip(&caption.found)
            .map(|(&present, found)| (present, found.named > 0))
    }

    /// Adds up captions whose authors are known, so that the intervals allow for those too.
    pub(crate) fn omissions_of(&self, captions: &[&ReadCaption]) -> Omissions {
        let mut tally = self.new_tally();
        for caption in captions {
            tally.captions_by_photo[caption.photo] += 1;
            for (sum, &found) in tally.found[self.starts[caption.photo]..]
                .iter_mut()
                .zip(&caption.found)
            {
                *sum = sum.plus(found);
            }
        }
        let mut omissions = self.finish(&[tally]);
        let by_author = captions
            .iter()
            .sorted_by_key(|caption| caption.author)
            .collect_vec();
        for of_author in by_author.chunk_by(|a, b| a.author == b.author) {
            let chances = of_author
                .iter()
                .flat_map(|caption| self.chances(caption))
                .collect_vec();
            let add_to = |naming: &mut Naming, is_wanted: &dyn Fn(Present) -> bool| {
                let wanted = chances.iter().filter(|(present, _)| is_wanted(*present));
                naming.add_worker(
                    wanted.clone().count(),
                    wanted.filter(|(_, is_named)| *is_named).count(),
                );
            };
            add_to(&mut omissions.all, &|_| true);
            for (&size, naming) in &mut omissions.sizes {
                add_to(naming, &|present| present.size == Some(size));
            }
            for category in chances.iter().map(|(present, _)| present.category).unique() {
                if let Some(naming) = omissions
                    .categories
                    .get_mut(&self.annotated.categories[category])
                {
                    add_to(naming, &|present| present.category == category);
                }
            }
        }
        omissions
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
            examples: BTreeMap::new(),
        };
        let mut by_category = vec![Naming::default(); self.annotated.categories.len()];
        for (place, photo) in self.annotated.photos.iter().enumerate() {
            let captions = tallies
                .iter()
                .map(|tally| tally.captions_by_photo[place])
                .sum();
            if captions > 0 {
                let in_all = |place: usize| {
                    tallies
                        .iter()
                        .filter_map(|tally| tally.found.get(place))
                        .fold(Found::default(), |sum, &found| sum.plus(found))
                };
                let objects = photo
                    .present
                    .iter()
                    .copied()
                    .zip((self.starts[place]..).map(in_all))
                    .collect_vec();
                add_photo(&mut omissions, &mut by_category, captions, &objects);
            }
        }
        let categories = self.annotated.categories.iter().cloned();
        omissions.categories = categories
            .clone()
            .zip(by_category)
            .filter(|(_, naming)| naming.present() > 0)
            .collect();
        for tally in tallies {
            omissions.add_examples(
                categories
                    .clone()
                    .zip(tally.examples.clone())
                    .filter(|(_, sample)| !sample.items().is_empty()),
            );
        }
        omissions
    }
}

impl Found {
    fn plus(self, other: Self) -> Self {
        Self {
            named: self.named + other.named,
            counted: self.counted + other.counted,
            agreeing: self.agreeing + other.agreeing,
        }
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
            .filter(|(present, _)| size.is_none() || size == present.size);
        let named = of_size.clone().map(|(_, found)| found.named as usize).sum();
        naming.add_photos(captions * of_size.count(), named, 1);
    };
    add_to(&mut omissions.all, None);
    for (&size, naming) in &mut omissions.sizes {
        add_to(naming, Some(size));
    }
    for (present, found) in objects {
        by_category[present.category].add_photos(captions, found.named as usize, 1);
        // A model's list has no boxes to count.
        if present.size.is_some() {
            omissions.add_counting(
                present.count,
                Counting {
                    in_photos: 1,
                    present: captions,
                    counted: found.counted as usize,
                    agreeing: found.agreeing as usize,
                },
            );
        }
    }
}
