//! How often each condition's captions led a guesser to their photo.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::id::{AuthorId, CaptionId, ConditionId};
use crate::lookalikes::Sources;
use crate::parse::Slug;
use crate::participant::Pseudonym;
use crate::report::{Figure, Grid, Table};
use crate::results::figures::{interval_ends, precise_percent};
use crate::results::percent;
use crate::stats::interval::{Cluster, Interval, clustered};
use crate::stats::{crossed, real};
use crate::study::{Condition, ConditionSpec};
use crate::words::{listed, plural};

#[derive(Clone, Copy, Debug)]
pub struct Guess {
    pub condition: ConditionId,
    pub caption: CaptionId,
    pub writer: AuthorId,
    /// Absent if a model guessed.
    pub guesser: Option<Pseudonym>,
    pub is_right: bool,
}

/// What one study's workers have guessed, or one model in that study.
#[derive(Clone, Debug)]
pub struct Guessing {
    pub study: Slug,
    pub model: Option<String>,
    pub among: usize,
    pub lookalikes: Sources,
    pub guesses: Vec<Guess>,
    /// All those of the study whose captions are shown.
    pub conditions: Vec<Guessed>,
}

#[derive(Clone, Debug)]
pub struct Guessed {
    pub spec: ConditionSpec,
    pub answers: usize,
    pub correct: usize,
    pub writers: usize,
    pub guessers: usize,
    /// Absent without answers.
    pub interval: Option<Interval>,
}

impl Guessed {
    pub fn new(condition: &Condition, all: &[Guess]) -> Self {
        let guesses = all
            .iter()
            .filter(|guess| guess.condition == condition.id)
            .copied()
            .collect_vec();
        Self {
            spec: condition.spec.clone(),
            answers: guesses.len(),
            correct: guesses.iter().filter(|guess| guess.is_right).count(),
            writers: guesses.iter().map(|guess| guess.writer).unique().count(),
            guessers: count_guessers(&guesses),
            interval: interval(&guesses),
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        (self.answers > 0).then(|| real(self.correct) / real(self.answers))
    }
}

fn count_guessers(guesses: &[Guess]) -> usize {
    guesses
        .iter()
        .filter_map(|guess| guess.guesser)
        .sorted()
        .dedup()
        .count()
}

fn clusters<K: Ord>(guesses: &[Guess], key: impl Fn(&Guess) -> K) -> Vec<Cluster> {
    let mut counts: BTreeMap<K, (usize, usize)> = BTreeMap::new();
    for guess in guesses {
        let (size, right) = counts.entry(key(guess)).or_default();
        *size += 1;
        *right += usize::from(guess.is_right);
    }
    counts
        .into_values()
        .map(|(size, right)| Cluster::of_trues(size, real(right)))
        .collect()
}

/// One writer's captions are alike, and so are one guesser's answers.
fn interval(guesses: &[Guess]) -> Option<Interval> {
    let is_by_people = guesses.first()?.guesser.is_some();
    let mut by_writer = clusters(guesses, |guess| guess.writer);
    if by_writer.len() == 1 {
        by_writer = clusters(guesses, |guess| guess.caption);
    }
    let for_writers = clustered(&by_writer, 1.0);
    if !is_by_people {
        return Some(for_writers);
    }
    let size = real(guesses.len());
    let share = real(guesses.iter().filter(|guess| guess.is_right).count()) / size;
    Some(crossed::widened(
        share,
        for_writers,
        &clusters(guesses, |guess| guess.guesser),
        size,
    ))
}

impl Guessing {
    pub fn chance(&self) -> f64 {
        1.0 / real(self.among)
    }

    fn answered(&self) -> impl Iterator<Item = (&Guessed, f64, Interval)> {
        self.conditions
            .iter()
            .filter_map(|one| Some((one, one.accuracy()?, one.interval?)))
    }

    fn guessers(&self) -> String {
        match &self.model {
            Some(model) => format!("the model {model}"),
            None => plural(count_guessers(&self.guesses), "worker"),
        }
    }

    pub fn finding(&self) -> String {
        if self.guesses.is_empty() {
            return format!("No guess counts yet in “{}”.", self.study);
        }
        let shares = self.answered().map(|(condition, share, interval)| {
            format!(
                "{}% of {} in “{}” (95% interval {})",
                percent(share),
                plural(condition.answers, "answer"),
                condition.spec.label(),
                interval.in_percent()
            )
        });
        format!(
            "Among {} photos, where chance is {}%, {} picked the described one in {}.",
            self.among,
            percent(self.chance()),
            self.guessers(),
            listed(shares)
        )
    }

    /// Says for the methods what was done.
    pub fn method(&self) -> String {
        let shown = match &self.model {
            Some(_) => {
                "was sent captions as they were written, each with its photo and lookalikes in a random order, and asked which photo it describes. Replies that chose none are left out. The intervals allow for differences between writers."
            }
            None => {
                "read captions as they were written, each with its photo and lookalikes in a random order, and chose the photo that it describes. They were not told a caption’s condition, and got none that Tacit knew to be their own. The intervals allow for differences between writers and between guessers."
            }
        };
        format!(
            "In the separate study “{}”, {} {shown} A photo had the same lookalikes under every condition. {}",
            self.study,
            self.guessers(),
            self.lookalikes.in_words()
        )
    }
}

/// Makes the table of all that has been guessed of one study's captions.
pub fn table(all: &[Guessing]) -> Table {
    let rows = || {
        all.iter()
            .flat_map(|guessing| guessing.answered().map(move |one| (guessing, one)))
    };
    let shown = rows().map(|(guessing, (condition, share, interval))| {
        let who = guessing.model.as_ref().map_or_else(
            || plural(condition.guessers, "worker"),
            |model| format!("the model {model}"),
        );
        vec![
            Figure::of(condition.spec.label()),
            Figure::of(who).with(format!("in {}", guessing.study)),
            Figure::of(percent(share)).with(interval.in_percent()),
            Figure::of(percent(guessing.chance())),
            Figure::of(condition.answers),
            Figure::of(condition.writers),
        ]
    });
    let data = rows().map(|(guessing, (condition, share, interval))| {
        let [low, high] = interval_ends(Some(interval));
        vec![
            Figure::of(&condition.spec.name),
            Figure::of(&guessing.study),
            Figure::of(guessing.model.as_deref().unwrap_or_default()),
            Figure::of(condition.answers),
            Figure::of(condition.correct),
            precise_percent(Some(share)),
            low,
            high,
            precise_percent(Some(guessing.chance())),
            Figure::of(condition.writers),
            Figure::of(condition.guessers),
        ]
    });
    let any = |test: fn(&Guessed) -> bool| rows().any(|(_, (condition, ..))| test(condition));
    let notes = [
        Some(
            "The share of answers that picked the described photo, with its 95% interval, which allows for differences between writers and between guessers. Only counted work is here.",
        ),
        any(|condition| condition.writers == 1).then_some(
            "Where a condition has one writer, its interval is about that writer alone.",
        ),
        any(|condition| condition.guessers == 1)
            .then_some("One guesser tells nothing of others, so that interval is 0 to 100."),
    ];
    Table {
        title: "Photos guessed right, %".into(),
        notes: notes.into_iter().flatten().map(Into::into).collect(),
        shown: Grid::new(
            &["Condition", "Guessed by"],
            ["Right", "Chance", "Answers", "Writers"],
            shown,
        ),
        data: Some(Grid::new(
            &["condition", "study", "model"],
            [
                "answers",
                "correct",
                "accuracy_pct",
                "ci95_low",
                "ci95_high",
                "chance_pct",
                "writers",
                "guessers",
            ],
            data,
        )),
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::stats::interval::{normal_quantile, wilson};

    const STUDIES: usize = 1_000;
    const TRUE_SHARE: f64 = 0.65;

    /// People and captions differ by up to so much in the chance of a right guess.
    struct Design {
        writers: usize,
        guessers: usize,
        answers_per_caption: usize,
        writer_spread: f64,
        guesser_spread: f64,
    }

    impl Design {
        /// Each writer has ten captions, which go to guessers at random.
        fn run(&self, rng: &mut StdRng) -> Vec<Guess> {
            let mut effects = |count, spread: f64| {
                (0..count)
                    .map(|_| spread * rng.random_range(-1.0..1.0))
                    .collect_vec()
            };
            let writers = effects(self.writers, self.writer_spread);
            let guessers = effects(self.guessers, self.guesser_spread);
            let captions = effects(10 * self.writers, 0.05);
            let id = |index: usize| i64::try_from(index).unwrap();
            let answers = itertools::iproduct!(0..captions.len(), 0..self.answers_per_caption);
            let guess = |(caption, _): (usize, usize)| {
                let guesser = rng.random_range(0..self.guessers);
                Guess {
                    condition: ConditionId(1),
                    caption: CaptionId(id(caption)),
                    writer: AuthorId(id(caption / 10)),
                    guesser: Some(Pseudonym(id(guesser))),
                    is_right: rng.random_bool(
                        TRUE_SHARE + writers[caption / 10] + guessers[guesser] + captions[caption],
                    ),
                }
            };
            answers.map(guess).collect()
        }
    }

    #[test]
    fn the_interval_covers_when_writers_and_guessers_differ_and_a_plain_one_does_not() {
        let mut worst_plain = STUDIES;
        for (writers, guessers, answers_per_caption, writer_spread, guesser_spread) in [
            (10, 30, 1, 0.0, 0.0),
            (10, 30, 1, 0.15, 0.15),
            (10, 30, 3, 0.3, 0.0),
            (30, 5, 1, 0.0, 0.3),
            (4, 4, 3, 0.15, 0.15),
            (40, 40, 3, 0.15, 0.15),
        ] {
            let design = Design {
                writers,
                guessers,
                answers_per_caption,
                writer_spread,
                guesser_spread,
            };
            let mut rng = StdRng::seed_from_u64(2026);
            let covers = |interval: Interval| {
                usize::from((interval.low..=interval.high).contains(&TRUE_SHARE))
            };
            let (mut covered, mut covered_by_plain) = (0, 0);
            for _ in 0..STUDIES {
                let guesses = design.run(&mut rng);
                let size = real(guesses.len());
                let share = real(guesses.iter().filter(|guess| guess.is_right).count()) / size;
                covered += covers(interval(&guesses).unwrap());
                covered_by_plain += covers(wilson(share, size, normal_quantile()));
            }
            println!(
                "{writers} writers, {guessers} guessers: {covered}, and plain {covered_by_plain}"
            );
            assert!(
                covered >= 935,
                "{writers} writers and {guessers} guessers: {covered}"
            );
            worst_plain = worst_plain.min(covered_by_plain);
        }
        assert!(worst_plain < 700, "{worst_plain}");
    }
}
