//! Which of their photos' objects each condition's captions name, and how the conditions differ in that.

use std::collections::{BTreeMap, HashSet};

use itertools::{Itertools, chain};
use strum::VariantArray;

use super::units::{arrange, map_units};
use super::{TextCaption, TextEvidence};
use crate::models::lists::FOR_OBJECTS;
use crate::objects::{
    Naming, Omissions, Outline, PRESENCE_RULE, Present, ReadCaption, Seen, Size, Tallier,
};
use crate::results::Results;
use crate::stats::interval::Interval;
use crate::stats::mover::{self, Measured};
use crate::stats::permutation::features::{self, Unit};
use crate::stats::ratio::{Part, paired_radius};
use crate::stats::real;
use crate::words::{count_words, listed};

/// The results for the annotated photos, or for those that models have listed.
#[derive(Clone, Debug)]
pub struct ObjectResults {
    /// Empty if the objects are annotated.
    pub models: Vec<String>,
    /// One for each of the study's own conditions.
    pub conditions: Vec<Omissions>,
    /// The words of each one's captions of these photos.
    pub words: Vec<usize>,
    pub by_size: Vec<Compared>,
    pub by_category: Vec<Compared>,
}

/// How much more often a condition names some objects than the baseline does.
#[derive(Clone, Debug)]
pub struct Compared {
    pub condition: usize,
    /// “all”, a size or a category.
    pub objects: String,
    pub difference: f64,
    pub interval: Option<Interval>,
    pub p_adjusted: Option<f64>,
}

/// A photo that shows one category, with what its captions make of that.
pub struct PhotoOmission {
    pub photo: String,
    pub boxes: Vec<Outline>,
    /// Each with its condition's index, and whether it names the category.
    pub captions: Vec<(usize, String, bool)>,
}

impl ObjectResults {
    pub fn is_by_model(&self) -> bool {
        !self.models.is_empty()
    }

    pub fn source(&self) -> String {
        if self.is_by_model() {
            format!("listed by a model ({})", listed(&self.models))
        } else {
            "annotated".into()
        }
    }

    pub fn method(&self) -> String {
        let source = if self.is_by_model() {
            format!(
                "For photos without annotations, the objects were {}, which was asked: “{FOR_OBJECTS}” No person checked them, and they are reported apart.",
                self.source()
            )
        } else {
            format!("The photos’ objects came from an annotation file [cite it]. {PRESENCE_RULE}")
        };
        format!(
            "{source} A caption names a category if it holds one of its names, which are in data/objects.json. {}",
            Self::TEST
        )
    }

    pub(super) const TEST: &str = "A share’s 95% interval holds both the one by photo and any by worker, and that of a difference is not adjusted. Differences are tested by permuting workers. With a single author, both the difference and its test are on the photos that the sides share. Each p is adjusted across conditions and across the sizes or the categories.";
}

/// One source's objects, and each condition's captions of the photos that it covers.
struct Read<'a> {
    tallier: Tallier,
    conditions: Vec<Vec<(&'a TextCaption, ReadCaption)>>,
}

/// The objects that one test is about.
#[derive(Clone, Copy)]
enum Group {
    All,
    Size(Size),
    Category(usize),
}

impl TextEvidence {
    fn read(&self, by_model: bool) -> Option<Read<'_>> {
        let (tallier, places) = self.objects.as_ref()?.tallier(by_model);
        let mut conditions = Vec::new();
        for captions in &self.conditions {
            let read = captions.iter().filter_map(|caption| {
                Some((
                    caption,
                    tallier.read(
                        caption.author,
                        *places.get(caption.photo.as_str())?,
                        &caption.text,
                    ),
                ))
            });
            conditions.push(read.collect_vec());
        }
        conditions
            .iter()
            .any(|captions| !captions.is_empty())
            .then_some(Read {
                tallier,
                conditions,
            })
    }

    pub(in crate::results) fn objects(&self, results: &Results) -> Vec<ObjectResults> {
        let of_source = |by_model: bool| {
            let read = self.read(by_model)?;
            let models = self
                .objects
                .iter()
                .flat_map(|objects| objects.photos.values())
                .filter_map(Seen::model)
                .filter(|_| by_model);
            let omissions = |(index, all): (usize, &Vec<TextCaption>)| {
                let mut omissions = read.omissions(index, |_| true);
                omissions.captions_without_photo = all.len() - omissions.captions;
                omissions
            };
            let pairs = self.pairs(results);
            let sizes = chain!(
                [Group::All],
                Size::VARIANTS.iter().copied().map(Group::Size)
            )
            .collect_vec();
            let categories = (0..read.tallier.categories().len())
                .map(Group::Category)
                .collect_vec();
            let (by_size, by_category): (Vec<_>, Vec<_>) = pairs
                .iter()
                .map(|&pair| {
                    read.compare(results, pair, [&sizes, &categories], pairs.len())
                        .into()
                })
                .unzip();
            Some(ObjectResults {
                models: models.sorted().dedup().map(String::from).collect(),
                conditions: self.conditions.iter().enumerate().map(omissions).collect(),
                words: read
                    .conditions
                    .iter()
                    .map(|captions| {
                        captions
                            .iter()
                            .map(|(caption, _)| count_words(&caption.text))
                            .sum()
                    })
                    .collect(),
                by_size: by_size.concat(),
                by_category: by_category.concat(),
            })
        };
        [false, true].into_iter().filter_map(of_source).collect()
    }

    /// Lists the photos that show a category, first those whose captions leave it out most often.
    pub fn photos_with(&self, category: &str, by_model: bool) -> Vec<PhotoOmission> {
        let Some(Read {
            tallier,
            conditions,
        }) = self.read(by_model)
        else {
            return Vec::new();
        };
        let wanted = tallier
            .categories()
            .iter()
            .position(|known| known == category);
        let mut photos = BTreeMap::new();
        for (index, captions) in conditions.iter().enumerate() {
            for (caption, read) in captions {
                if let Some((present, is_named)) = tallier
                    .chances(read)
                    .find(|(present, _)| Some(present.category) == wanted)
                {
                    let new = || PhotoOmission {
                        photo: caption.photo.clone(),
                        boxes: tallier.photo_of(read).boxes_of(present.category),
                        captions: Vec::new(),
                    };
                    photos
                        .entry(&caption.photo)
                        .or_insert_with(new)
                        .captions
                        .push((index, caption.text.clone(), is_named));
                }
            }
        }
        let share_named = |photo: &PhotoOmission| {
            real(
                photo
                    .captions
                    .iter()
                    .filter(|(_, _, is_named)| *is_named)
                    .count(),
            ) / real(photo.captions.len())
        };
        photos
            .into_values()
            .sorted_by(|a, b| share_named(a).total_cmp(&share_named(b)))
            .collect()
    }
}

impl Read<'_> {
    fn omissions(&self, condition: usize, has_photo: impl Fn(&str) -> bool) -> Omissions {
        let wanted = self.conditions[condition]
            .iter()
            .filter(|(caption, _)| has_photo(&caption.photo));
        self.tallier
            .omissions_of(&wanted.map(|(_, read)| read).collect_vec())
    }

    /// Compares a pair in each of two families of groups, on the photos that both captioned if they have no workers to permute.
    fn compare(
        &self,
        results: &Results,
        pair: [usize; 2],
        families: [&[Group]; 2],
        comparisons: usize,
    ) -> [Vec<Compared>; 2] {
        let captions = pair.map(|index| {
            self.conditions[index]
                .iter()
                .map(|&(caption, _)| caption)
                .collect_vec()
        });
        let strata = arrange(results, pair, [&captions[0], &captions[1]]);
        let [condition, baseline] = pair.map(|index| &results.conditions[index].counts);
        let photos = [0, 1].map(|side| {
            captions[side]
                .iter()
                .map(|caption| caption.photo.as_str())
                .collect::<HashSet<_>>()
        });
        let is_compared = |photo: &str| {
            !condition.is_compared_by_photo(baseline)
                || photos.iter().all(|side| side.contains(photo))
        };
        let sides = pair.map(|index| self.omissions(index, is_compared));
        families.map(|groups| {
            let counts = map_units(&strata, |side, places| {
                self.count(pair[side], places, groups)
            });
            let p_values =
                (!strata.is_empty()).then(|| p_values(&counts, groups.len(), results.choices.seed));
            let compared = |(place, &group): (usize, &Group)| {
                let (first, second) = (
                    self.naming(&sides[0], group)?,
                    self.naming(&sides[1], group)?,
                );
                let difference = first.share()? - second.share()?;
                let paired = paired_radius(
                    &counts
                        .iter()
                        .map(|sides| {
                            sides
                                .each_ref()
                                .map(|units| UnitCounts::added_up(units, place))
                        })
                        .collect_vec(),
                );
                let paired = paired.map(|radius| Interval {
                    low: (difference - radius).max(-1.0),
                    high: (difference + radius).min(1.0),
                });
                let measured = |naming: &Naming| {
                    Some(Measured {
                        value: naming.share()?,
                        interval: naming.interval()?,
                    })
                };
                Some(Compared {
                    condition: pair[0],
                    objects: match group {
                        Group::All => "all".into(),
                        Group::Size(size) => size.to_string(),
                        Group::Category(category) => self.tallier.categories()[category].clone(),
                    },
                    difference,
                    interval: paired
                        .or_else(|| Some(mover::difference(measured(first)?, measured(second)?))),
                    p_adjusted: p_values
                        .as_ref()
                        .map(|all| (all[place] * real(comparisons)).min(1.0)),
                })
            };
            groups.iter().enumerate().filter_map(compared).collect()
        })
    }

    fn naming<'a>(&self, omissions: &'a Omissions, group: Group) -> Option<&'a Naming> {
        match group {
            Group::All => Some(&omissions.all),
            Group::Size(size) => omissions.sizes.get(&size),
            Group::Category(category) => omissions
                .categories
                .get(&self.tallier.categories()[category]),
        }
    }

    fn count(&self, condition: usize, places: &[usize], groups: &[Group]) -> UnitCounts {
        let mut counts = UnitCounts::default();
        for (present, is_named) in places
            .iter()
            .flat_map(|&place| self.tallier.chances(&self.conditions[condition][place].1))
        {
            counts.chances += 1.0;
            for group in groups.iter().positions(|group| group.has(present)) {
                let part = counts.by_group.entry(group).or_default();
                part.size += 1.0;
                part.sum += f64::from(is_named);
            }
        }
        counts
    }
}

/// The objects in one unit's photos, and how many of them it names.
#[derive(Default)]
struct UnitCounts {
    chances: f64,
    by_group: BTreeMap<usize, Part>,
}

impl UnitCounts {
    fn added_up<'a>(units: impl IntoIterator<Item = &'a Self>, group: usize) -> Part {
        let parts = units
            .into_iter()
            .filter_map(|unit| unit.by_group.get(&group));
        parts.fold(Part::default(), |all, part| Part {
            sum: all.sum + part.sum,
            size: all.size + part.size,
        })
    }
}

/// A unit's value for a group is how many more of its objects it names than both sides' rate would give.
fn p_values(strata: &[[Vec<UnitCounts>; 2]], groups: usize, seed: u64) -> Vec<f64> {
    let totals = (0..groups)
        .map(|group| UnitCounts::added_up(strata.iter().flatten().flatten(), group))
        .collect_vec();
    let excess = |(&group, part): (&usize, &Part)| {
        (
            group,
            part.sum - part.size * totals[group].sum / totals[group].size,
        )
    };
    let unit = |counts: &UnitCounts| Unit {
        size: counts.chances,
        values: counts.by_group.iter().map(excess).collect(),
    };
    let strata = strata
        .iter()
        .map(|sides| sides.each_ref().map(|side| side.iter().map(unit).collect()));
    features::adjusted_p_values(&strata.collect_vec(), groups, seed)
}

impl Group {
    fn has(self, present: Present) -> bool {
        match self {
            Self::All => true,
            Self::Size(size) => present.size == Some(size),
            Self::Category(category) => present.category == category,
        }
    }
}
