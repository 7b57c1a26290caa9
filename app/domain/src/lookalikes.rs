//! Putting similar photos into groups.
//!
//! Every member of a group is shown among the same photos. With each photo's own nearest neighbours, the
//! described one would be the one in the middle, and could be picked without reading its caption.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::id::ImageId;
use crate::images::{Digest, Photo};
use crate::parse::{self, Invalid};
use crate::stats::real;
use crate::tags::TagName;
use crate::words::{listed, plural};

/// Krojer et al. (2022) show this many.
const MAX_AMONG: usize = 10;

pub fn read_among(typed: &str) -> Result<usize, Invalid> {
    parse::whole_number(typed, 2..=MAX_AMONG)
}

/// What all the photos of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Basis {
    Tag,
    /// Too few have the tag of the described ones, so that others fill the group up.
    PartlyTag,
    Objects,
    Colours,
}

impl Basis {
    pub fn label(self) -> &'static str {
        match self {
            Self::Tag => "the same tag",
            Self::PartlyTag => "the same tag (filled up with other photos)",
            Self::Objects => "shared objects",
            Self::Colours => "similar colours and layout",
        }
    }
}

/// How many photos have lookalikes on each basis.
#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<(Basis, usize)>);

impl Sources {
    pub fn in_words(&self) -> String {
        let parts = self
            .0
            .iter()
            .map(|(basis, photos)| format!("{} for {}", basis.label(), plural(*photos, "photo")));
        match listed(parts) {
            parts if parts.is_empty() => String::new(),
            parts => format!(
                "Over all the photos that the study could show, lookalikes were chosen by {parts}."
            ),
        }
    }
}

/// One page of a study's groups of one size, for a researcher to look over.
pub struct Listing {
    /// All the sizes that the study shows.
    pub sizes: Vec<usize>,
    pub among: usize,
    pub tag: Option<TagName>,
    pub sources: Sources,
    pub total: usize,
    pub groups: Vec<ListedGroup>,
}

pub struct ListedGroup {
    pub basis: Basis,
    pub members: Vec<ListedPhoto>,
}

pub struct ListedPhoto {
    pub name: String,
    pub photo: Photo,
    /// If not, it only fills the group up.
    pub is_described: bool,
}

/// What is known of a photo that could go into a group.
#[derive(Clone, Debug)]
pub struct Appearance {
    pub image: ImageId,
    pub photo: Digest,
    /// Its value of the tag that lookalikes are to share.
    pub tag: Option<String>,
    pub objects: BTreeSet<String>,
    /// The colours of a very small copy.
    pub colours: Vec<u8>,
}

impl Appearance {
    fn shares_tag(&self, other: &Self) -> bool {
        self.tag.is_some() && self.tag == other.tag
    }

    /// Shared objects count most. Colours decide among photos that are equal in those.
    fn distance(&self, other: &Self) -> f64 {
        const WEIGHT_OF_COLOURS: f64 = 0.1;
        let shared = self.objects.intersection(&other.objects).count();
        let all = self.objects.len() + other.objects.len() - shared;
        let pairs = self.colours.iter().zip(&other.colours);
        let colours: usize = pairs
            .map(|(ours, theirs)| usize::from(ours.abs_diff(*theirs)))
            .sum();
        1.0 - real(shared) / real(all.max(1))
            + WEIGHT_OF_COLOURS * real(colours) / real(255 * self.colours.len().max(1))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The members that are shown among this group. The others only fill it up.
    pub described: Vec<ImageId>,
    pub members: Vec<ImageId>,
    pub basis: Basis,
}

/// Gives each of the first `wanted` photos a group of `among` different ones, if there are so many.
///
/// The closest groups are made first. Where too few are left, a group is filled with photos that have one already, or are not wanted.
pub fn group(photos: &[Appearance], wanted: usize, among: usize) -> Vec<Group> {
    let distances = |one: &Appearance| photos.iter().map(|other| one.distance(other)).collect_vec();
    let distances = photos[..wanted].iter().map(distances).collect_vec();
    let closeness = |row: &Vec<f64>| {
        row.iter()
            .copied()
            .k_smallest_by(among, f64::total_cmp)
            .sum::<f64>()
    };
    let closeness = distances.iter().map(closeness).collect_vec();
    let mut is_waiting = (0..photos.len()).map(|index| index < wanted).collect_vec();
    let mut groups = Vec::new();
    for first in (0..wanted).sorted_by(|&a, &b| closeness[a].total_cmp(&closeness[b])) {
        if !is_waiting[first] {
            continue;
        }
        let rank = |other: usize| {
            (
                other != first,
                !photos[first].shares_tag(&photos[other]),
                !is_waiting[other],
            )
        };
        let members = (0..photos.len())
            .sorted_by(|&a, &b| {
                rank(a)
                    .cmp(&rank(b))
                    .then(distances[first][a].total_cmp(&distances[first][b]))
            })
            // Two copies of one photo could not be told apart.
            .unique_by(|&member| &photos[member].photo)
            .take(among)
            .collect_vec();
        if members.len() < among {
            continue;
        }
        let mut described = Vec::new();
        for &member in &members {
            if is_waiting[member] && photos[member].tag == photos[first].tag {
                is_waiting[member] = false;
                described.push(photos[member].image);
            }
        }
        let members = members.iter().map(|&member| &photos[member]).collect_vec();
        groups.push(Group {
            described,
            basis: basis(&members),
            members: members.iter().map(|member| member.image).sorted().collect(),
        });
    }
    groups
}

fn basis(members: &[&Appearance]) -> Basis {
    let is_in_all = |object: &String| members.iter().all(|member| member.objects.contains(object));
    if members.iter().all(|member| member.shares_tag(members[0])) {
        Basis::Tag
    } else if members[1..]
        .iter()
        .any(|member| member.shares_tag(members[0]))
    {
        Basis::PartlyTag
    } else if members[0].objects.iter().any(is_in_all) {
        Basis::Objects
    } else {
        Basis::Colours
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn photo(id: i64, content: u8, tag: Option<u8>, objects: &[&str]) -> Appearance {
        Appearance {
            image: ImageId(id),
            photo: format!("{content:064x}").parse().unwrap(),
            tag: tag.map(|tag| tag.to_string()),
            objects: objects.iter().map(|&name| name.into()).collect(),
            colours: vec![content],
        }
    }

    fn members(photos: &[Appearance]) -> Vec<(Vec<i64>, Basis)> {
        let ids = |group: Group| {
            (
                group.members.iter().map(|id| id.0).collect_vec(),
                group.basis,
            )
        };
        group(photos, photos.len(), 2)
            .into_iter()
            .map(ids)
            .sorted_by_key(|group| group.0.clone())
            .collect()
    }

    #[test]
    fn a_tag_comes_before_objects_and_objects_before_colours() {
        let photos = |tags: [Option<u8>; 4], objects: [&[&str]; 4]| {
            itertools::izip!(1.., [0, 10, 200, 210], tags, objects)
                .map(|(id, colour, tag, objects)| photo(id, colour, tag, objects))
                .collect_vec()
        };
        let objects: [&[&str]; 4] = [&["dog"], &["cat"], &["dog", "car"], &["cat"]];
        assert_eq!(
            members(&photos([None; 4], [&[]; 4])),
            [(vec![1, 2], Basis::Colours), (vec![3, 4], Basis::Colours)]
        );
        assert_eq!(
            members(&photos([None; 4], objects)),
            [(vec![1, 3], Basis::Objects), (vec![2, 4], Basis::Objects)]
        );
        assert_eq!(
            members(&photos([1, 2, 2, 1].map(Some), objects)),
            [(vec![1, 4], Basis::Tag), (vec![2, 3], Basis::Tag)]
        );
    }

    #[test]
    fn a_group_with_too_few_of_its_tag_says_so() {
        let photos = itertools::izip!(1.., [0, 10, 200, 210], [1, 2, 2, 1])
            .map(|(id, colour, tag)| photo(id, colour, Some(tag), &[]))
            .collect_vec();
        let bases = group(&photos, 4, 3)
            .into_iter()
            .map(|group| group.basis)
            .collect_vec();
        assert_eq!(bases, [Basis::PartlyTag; 2]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_photo_is_described_in_one_group_of_different_photos_that_share_its_tag_if_enough_do(
            drawn in prop::collection::vec((0..40_u8, prop::option::of(0..3_u8)), 1..30),
            among in 2..6_usize,
        ) {
            let photos = (0..).zip(&drawn).map(|(id, &(content, tag))| photo(id, content, tag, &[])).collect_vec();
            let groups = group(&photos, photos.len(), among);
            let count_different = |is_meant: &dyn Fn(&Appearance) -> bool| photos.iter().filter(|one| is_meant(one)).unique_by(|one| &one.photo).count();
            for one in &photos {
                let own = groups.iter().filter(|group| group.described.contains(&one.image)).collect_vec();
                prop_assert_eq!(own.len(), usize::from(count_different(&|_| true) >= among));
                for group in own {
                    prop_assert!(group.members.contains(&one.image));
                    prop_assert_eq!(count_different(&|other| group.members.contains(&other.image)), among);
                    prop_assert_eq!(group.basis == Basis::Tag, count_different(&|other| one.shares_tag(other)) >= among);
                }
            }
        }
    }
}
