//! Omissions as tables, and as a chart.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Counting, Naming, Omissions};
use crate::report::{Bar, Chart, Figure, Grid, Panel, Table};
use crate::results::percent;
use crate::stats::interval::Interval;
use crate::stats::real;
use crate::words::{grouped, listed, plural};

/// From this many boxes on, the counts share a row.
const MANY_BOXES: usize = 10;
const MAX_BARS: usize = 80;
/// Rarer categories are left out of a chart, if enough others remain.
const FEWEST_PHOTOS: usize = 3;
const ENOUGH_BARS: usize = 10;

pub(crate) const PRESENCE_RULE: &str = "A category is present once for each caption of each photo that shows it. It is small if its largest box is under 1% of the photo, and large from 10%.";
pub(crate) const COUNTING_RULE: &str = "“In photos” has each category of each photo once. A caption counts one by putting an English number up to twenty before its name, with at most two words between. “Agree” is the share of those whose number is that of the boxes, which take in far and hidden objects too.";

impl Omissions {
    pub fn finding(&self) -> Option<String> {
        let by_size = self.sizes.iter().rev().filter_map(|(size, naming)| {
            Some(format!("{}% of the {size}", percent(naming.share()?)))
        });
        Some(format!(
            "Its captions name {}% of the objects in their photos: {} ones.",
            percent(self.all.share()?),
            listed(by_size)
        ))
    }

    pub fn size_table(&self) -> Table {
        let sizes = self
            .sizes
            .iter()
            .map(|(size, naming)| naming.row(&size.to_string()));
        let left_out = (self.captions_without_photo > 0).then(|| {
            format!(
                "Left out: {} whose photos are not in the file of objects.",
                plural(self.captions_without_photo, "caption")
            )
        });
        let method = format!(
            "Of {}. {PRESENCE_RULE} The 95% intervals allow for differences between photos.",
            plural(self.captions, "caption")
        );
        Table {
            title: "Objects that are named, by size".into(),
            notes: [method].into_iter().chain(left_out).collect(),
            shown: Naming::grid("Size", [self.all.row("all")].into_iter().chain(sizes)),
            data: None,
        }
    }

    pub fn category_table(&self) -> Table {
        let rows =
            most_named_first(self.categories.iter()).map(|(category, naming)| naming.row(category));
        Table {
            title: "Objects that are named, by category".into(),
            shown: Naming::grid("Category", rows),
            ..Table::default()
        }
    }

    pub fn counting_table(&self) -> Table {
        let few = self
            .by_count
            .range(..MANY_BOXES)
            .map(|(count, &counting)| (count.to_string(), counting));
        let many = self
            .by_count
            .range(MANY_BOXES..)
            .map(|(_, &counting)| counting)
            .sum();
        let sums = [
            (format!("{MANY_BOXES} or more"), many),
            ("2 or more".into(), self.two_or_more()),
        ];
        let mut rows = (few.chain(sums))
            .filter(|(_, counting)| counting.present > 0)
            .map(|(boxes, counting)| counting.row(&boxes, true))
            .collect_vec();
        rows.extend((self.crowds.present > 0).then(|| self.crowds.row("a crowd", false)));
        Table {
            title: "Objects that are counted".into(),
            notes: vec![COUNTING_RULE.into()],
            shown: Grid::new(
                &["Boxes"],
                ["In photos", "Present", "Counted", "Counted, %", "Agree, %"],
                rows,
            ),
            data: None,
        }
    }

    pub fn chart(&self) -> Chart {
        chart(&[(String::new(), 0, self)])
    }
}

/// Draws a panel for each of these, with its title and its series. All have the same categories, the most named first.
pub(crate) fn chart(panels: &[(String, usize, &Omissions)]) -> Chart {
    let in_all = |category: &String| {
        panels
            .iter()
            .filter_map(|(_, _, omissions)| omissions.categories.get(category))
            .collect_vec()
    };
    let photos = |category: &String| {
        in_all(category)
            .into_iter()
            .map(Naming::photos)
            .max()
            .unwrap_or(0)
    };
    let share = |category: &String| {
        let sum = |count: fn(&Naming) -> usize| real(in_all(category).into_iter().map(count).sum());
        sum(Naming::named) / sum(Naming::present)
    };
    let all = panels
        .iter()
        .flat_map(|(_, _, omissions)| omissions.categories.keys())
        .sorted()
        .dedup();
    let mut shown = all
        .sorted_by_cached_key(|category| Reverse(photos(category)))
        .collect_vec();
    let categories = shown.len();
    let common = shown.partition_point(|category| photos(category) >= FEWEST_PHOTOS);
    shown.truncate(
        if common >= ENOUGH_BARS {
            common
        } else {
            categories
        }
        .min(MAX_BARS),
    );
    shown.sort_by(|a, b| share(b).total_cmp(&share(a)));
    let panel = |(title, series, omissions): &(String, usize, &Omissions)| {
        let bar = |&category: &&String| {
            let naming = omissions
                .categories
                .get(category)
                .cloned()
                .unwrap_or_default();
            Bar {
                label: category.clone(),
                series: *series,
                value: naming.share().map(|share| 100.0 * share),
                figure: naming.figure(),
                whisker: naming.interval().map(|interval| interval.times(100.0)),
                ..Bar::default()
            }
        };
        Panel {
            title: title.clone(),
            bars: shown.iter().map(bar).collect(),
        }
    };
    let which = (shown.len() < categories).then(|| {
        format!(
            " These are the commonest {} of {} categories.",
            shown.len(),
            grouped(categories)
        )
    });
    Chart {
        title: "Captions that name an object in their photo, %".into(),
        legend: format!(
            "The most named come first. Lines are 95% intervals.{}",
            which.unwrap_or_default()
        ),
        panels: panels.iter().map(panel).collect(),
    }
}

fn most_named_first<'a>(
    categories: impl Iterator<Item = (&'a String, &'a Naming)>,
) -> impl Iterator<Item = (&'a String, &'a Naming)> {
    let share = |naming: &Naming| naming.share().unwrap_or_default();
    categories.sorted_by(|(_, a), (_, b)| share(b).total_cmp(&share(a)))
}

impl Naming {
    fn grid(heading: &str, rows: impl Iterator<Item = Vec<Figure>>) -> Grid {
        Grid::new(&[heading], ["Photos", "Present", "Named", "Named, %"], rows)
    }

    fn row(&self, label: &str) -> Vec<Figure> {
        let counts = [self.photos(), self.present(), self.named()].map(Figure::of);
        [Figure::of(label)]
            .into_iter()
            .chain(counts)
            .chain([self.figure()])
            .collect()
    }

    pub(crate) fn figure(&self) -> Figure {
        Figure::maybe(self.share().map(percent)).with(self.interval().map(Interval::in_percent))
    }
}

impl Counting {
    fn row(self, boxes: &str, is_number_known: bool) -> Vec<Figure> {
        let share =
            |part: usize, whole: usize| (whole > 0).then(|| percent(real(part) / real(whole)));
        vec![
            Figure::of(boxes),
            Figure::of(self.in_photos),
            Figure::of(self.present),
            Figure::of(self.counted),
            Figure::maybe(share(self.counted, self.present)),
            Figure::maybe(share(self.agreeing, self.counted).filter(|_| is_number_known)),
        ]
    }
}
