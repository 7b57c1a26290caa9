//! Holds the test to reference values, and to simulated studies.

use rand::{Rng, RngExt};

use super::power::{ASSUMED_CORRELATION, Design, Simulation, Truth, simulated_worker};
use super::*;

fn p_value(strata: Vec<Stratum>, seed: u64) -> Option<f64> {
    test(strata, seed).map(|test| test.p)
}

fn p_by_drawing(strata: Vec<Stratum>) -> f64 {
    let observed: Sides = strata.iter().map(Stratum::observed).sum();
    let draws = drawn_arrangements(strata, 1, RESAMPLES);
    Test::from_gaps(
        observed.gap().unwrap(),
        &draws.iter().map(|sides| sides.gap()).collect_vec(),
    )
    .p
}

const FIRST: [u8; 10] = [5, 7, 3, 6, 8, 2, 5, 4, 9, 3];
const SECOND: [u8; 10] = [3, 4, 4, 2, 6, 1, 5, 5, 3, 2];

/// Makes workers with ten captions each, of which these many are true.
fn workers(trues: &[u8]) -> Vec<Sums> {
    let worker = |trues: f64| Sums {
        captions: 10.0,
        hits: trues,
        decided: trues,
        trues,
    };
    trues.iter().map(|&trues| worker(trues.into())).collect()
}

/// The expected values are from SciPy's `permutation_test` on the difference of means, with every arrangement.
#[test]
fn it_matches_scipy_within_batches_and_without() {
    let first = workers(&FIRST);
    let second = workers(&SECOND);
    let pairs = first
        .chunks(1)
        .zip(second.chunks(1))
        .map(|(a, b)| Stratum::new(a, b));
    assert_eq!(p_value(pairs.collect(), 0), Some(52.0 / 1024.0));

    let drawn = |seed| p_value(vec![Stratum::new(&first, &second)], seed).unwrap();
    assert!((drawn(1) - 0.0897).abs() < 0.01, "{}", drawn(1));
    assert_eq!(drawn(1).to_bits(), drawn(1).to_bits());
    assert_ne!(drawn(1).to_bits(), drawn(2).to_bits());
}

/// The expected value is from SciPy, with 200,000 resamples.
#[test]
fn with_many_workers_it_stays_close_to_scipy() {
    let first = workers(&[&FIRST.repeat(25)[..], &SECOND.repeat(5)].concat());
    for seed in 0..5 {
        let p = p_value(
            vec![Stratum::new(&first, &workers(&FIRST.repeat(30)))],
            seed,
        )
        .unwrap();
        assert!((p - 0.117).abs() < 0.003, "{p}");
    }
}

/// All of them are in the first condition, so the exact p is 2 in 2 to the power of their number.
#[test]
fn a_few_workers_who_write_a_rare_type_are_no_finding_among_many() {
    let pair = |trues| Stratum::new(&workers(&[trues]), &workers(&[0]));
    for (writers, trues, exact) in [(3, 1, 0.25), (4, 10, 0.125), (7, 5, 0.016)] {
        let strata = (0..300).map(|place| pair(if place < writers { trues } else { 0 }));
        let p = p_value(strata.collect(), 0).unwrap();
        assert!((p - exact).abs() < 0.01, "{p} is not {exact}");
    }
}

#[test]
fn with_many_workers_and_few_labels_it_agrees_with_drawing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for labelled_share in [1.0, 0.3, 0.1] {
        let mut strata = Vec::new();
        for _ in 0..100 {
            let all = [(); 5].map(|()| partly_labelled(&mut rng, labelled_share));
            strata.push(Stratum::new(&all[..2], &all[2..]));
            strata.push(Stratum::new(
                &[partly_labelled(&mut rng, labelled_share)],
                &[],
            ));
        }
        let p = p_value(strata.clone(), 0).unwrap();
        let by_drawing = p_by_drawing(strata);
        assert!(
            (p - by_drawing).abs() < 0.03,
            "{p} is not {by_drawing} with {labelled_share} labelled"
        );
    }
}

fn partly_labelled(rng: &mut impl Rng, labelled_share: f64) -> Sums {
    let hits = rng.random_range(0..=10u8);
    let decided = (0..hits)
        .filter(|_| rng.random_bool(labelled_share))
        .count();
    let trues = (0..decided).filter(|_| rng.random_bool(0.6)).count();
    Sums {
        captions: 10.0,
        hits: hits.into(),
        decided: real(decided),
        trues: real(trues),
    }
}

#[test]
fn equal_conditions_rarely_differ_though_workers_do_and_few_hits_are_labelled() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut worker = || [partly_labelled(&mut rng, 0.3)];
    let mut study = || {
        p_value(
            (0..7).map(|_| Stratum::new(&worker(), &worker())).collect(),
            0,
        )
    };
    let findings = (0..1_000)
        .filter_map(|_| study())
        .filter(|&p| p <= 0.05)
        .count();
    assert!((20..=65).contains(&findings), "{findings}");
}

/// The expected values are from statsmodels' `multipletests`.
#[test]
fn holm_matches_statsmodels() {
    let adjusted = holm(&[0.04, 0.001, 0.03, 0.6, 0.012]);
    assert_eq!(
        format!("{adjusted:.3?}"),
        "[0.090, 0.005, 0.090, 0.600, 0.048]"
    );
}

#[test]
fn with_weights_the_normal_approximation_agrees_with_drawing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    for _ in 0..5 {
        let photo = |_| {
            let sizes = [rng.random_range(1..=2), rng.random_range(1..=5)];
            let [first, second] = sizes.map(|size| {
                (0..size)
                    .map(|_| simulated_worker(1, 0.3, ASSUMED_CORRELATION, &mut rng))
                    .collect_vec()
            });
            Stratum::new(&first, &second).weighted([1.5 / real(sizes[0]), 3.0 / real(sizes[1])])
        };
        let strata = (0..250).map(photo).collect_vec();
        let p = p_value(strata.clone(), 0).unwrap();
        let by_drawing = p_by_drawing(strata);
        assert!((p - by_drawing).abs() < 0.06, "{p} is not {by_drawing}");
    }
}

/// Tests pairs of workers, for types with these rates in the two conditions.
fn simulated_tests(pairs: usize, rates: &[[f64; 2]], rng: &mut impl Rng) -> Vec<Test> {
    let of_type = |rates: &[f64; 2]| {
        let pair = |_| {
            let [first, second] =
                rates.map(|rate| [simulated_worker(10, rate, ASSUMED_CORRELATION, rng)]);
            Stratum::new(&first, &second)
        };
        test((0..pairs).map(pair).collect(), 0).unwrap()
    };
    rates.iter().map(of_type).collect()
}

#[test]
fn the_step_down_finds_what_holm_cannot() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut rates = [[0.2, 0.2]; 8];
    rates[0][1] = 0.95;
    let mut found = 0;
    for _ in 0..500 {
        let tests = simulated_tests(9, &rates, &mut rng);
        assert!(tests[0].p * 16.0 > SIGNIFICANCE);
        found += usize::from(step_down(&tests.iter().collect_vec(), 2)[0] < SIGNIFICANCE);
    }
    println!("found in {found} of 500");
    assert!(found >= 475, "{found}");
}

#[test]
fn false_findings_stay_rare_beside_true_ones_and_without() {
    const STUDIES: usize = 4_000;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    for differing in [0, 2] {
        let mut rates = [0.4, 0.4, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6].map(|rate| [rate; 2]);
        rates[..differing].fill([0.1, 0.9]);
        let has_false_finding = |_: &usize| {
            let tests = simulated_tests(10, &rates, &mut rng);
            let adjusted = step_down(&tests.iter().collect_vec(), 1);
            adjusted[differing..].iter().any(|&p| p < SIGNIFICANCE)
        };
        let share = real((0..STUDIES).filter(has_false_finding).count()) / real(STUDIES);
        println!("{differing} types differ: {share}");
        assert!((0.02..=0.056).contains(&share), "{share}");
    }
}

#[test]
fn types_that_go_together_cost_nothing_and_no_p_gets_smaller() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(9);
    for _ in 0..50 {
        let tests = simulated_tests(8, &[[0.2, 0.5], [0.3, 0.3]], &mut rng);
        let thrice = step_down(&[&tests[0]; 3], 1);
        assert!(thrice.iter().all(|p| (p - tests[0].p).abs() < ROUNDING));
        let adjusted = step_down(&[&tests[0], &tests[1]], 1);
        assert!(adjusted.iter().zip(&tests).all(|(&p, test)| p >= test.p));
    }
}

fn design(groups: usize, workers_per_group: usize, types: usize, comparisons: usize) -> Design {
    Design {
        groups,
        workers_per_group,
        captions_per_worker: 10,
        types,
        comparisons,
    }
}

#[test]
fn the_whole_test_finds_the_detectable_difference_four_times_in_five() {
    let one_caption_each = Design {
        captions_per_worker: 1,
        ..design(24, 1, 4, 1)
    };
    for design in [
        design(6, 1, 1, 1),
        design(9, 1, 8, 2),
        design(10, 1, 4, 3),
        design(1, 5, 4, 3),
        design(8, 2, 4, 1),
        design(21, 1, 4, 3),
        design(10, 4, 8, 2),
        one_caption_each,
    ] {
        let points = design.detectable_points().unwrap();
        let power = Simulation::with_resamples(design, 500, Some(RESAMPLES))
            .power(Truth::around_one_half(real(points) / 100.0));
        println!("{design:?}: {points} points, found by {power}");
        assert!((0.75..=0.92).contains(&power), "{power} for {design:?}");
    }
}

#[test]
fn too_few_workers_can_find_nothing() {
    for (design, can_find) in [
        (design(5, 1, 4, 1), false),
        (design(6, 1, 4, 1), true),
        (design(6, 1, 4, 2), false),
        (design(1, 3, 4, 1), false),
        (design(1, 4, 4, 1), true),
        (design(0, 1, 4, 1), false),
    ] {
        assert_eq!(design.can_find_anything(), can_find, "{design:?}");
        let power = Simulation::with_resamples(design, 20, Some(RESAMPLES))
            .power(Truth::around_one_half(1.0));
        assert_eq!(power > 0.0, can_find, "{design:?}");
    }
}

/// Draws a study apart from [`Simulation`]: each worker has a rate of their own, and the whole test runs on every type.
fn finds_difference(design: Design, truth: Truth, rng: &mut impl Rng) -> bool {
    use statrs::distribution::{Beta, ContinuousCDF};

    let prior = 1.0 / truth.correlation - 1.0;
    let mut worker = |rate: f64| {
        let own = Beta::new(rate * prior, (1.0 - rate) * prior)
            .unwrap()
            .inverse_cdf(rng.random());
        let trues = real(
            (0..design.captions_per_worker)
                .filter(|_| rng.random_bool(own))
                .count(),
        );
        Sums {
            captions: real(design.captions_per_worker),
            hits: trues,
            decided: trues,
            trues,
        }
    };
    let of_type = |place: usize| {
        let rates = if place == 0 { truth.rates } else { [0.3; 2] };
        let stratum = |_| {
            let [first, second] = rates.map(|rate| {
                (0..design.workers_per_group)
                    .map(|_| worker(rate))
                    .collect_vec()
            });
            Stratum::new(&first, &second)
        };
        test_with(
            Statistic::Difference,
            (0..design.groups).map(stratum).collect(),
            0,
            1_999,
        )
        .unwrap()
    };
    let tests = (0..design.types).map(of_type).collect_vec();
    step_down(&tests.iter().collect_vec(), design.comparisons)[0] < SIGNIFICANCE
}

#[test]
fn a_curve_is_within_five_points_of_independent_studies() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(26);
    for (design, rates, correlation) in [
        (design(10, 1, 4, 3), [0.2, 0.6], 0.1),
        (design(10, 3, 1, 1), [0.05, 0.15], 0.2),
        (design(22, 1, 2, 2), [0.4, 0.65], 0.3),
        (design(1, 12, 1, 1), [0.1, 0.3], 0.05),
    ] {
        let truth = Truth { rates, correlation };
        let curve = design.curve(truth);
        assert_eq!(curve.own.design, design);
        for point in [curve.own, curve.needed.unwrap()] {
            let found = real(
                (0..1_000)
                    .filter(|_| finds_difference(point.design, truth, &mut rng))
                    .count(),
            ) / 1_000.0;
            println!("{point:?}: found by {found}");
            assert!((point.power - found).abs() <= 0.05, "{point:?}: {found}");
        }
    }
}

/// Draws a worker who wrote this many words, each of which is a keyword three times in a hundred.
fn writer(words: usize, rng: &mut impl Rng) -> Sums {
    let trues = real((0..words).filter(|_| rng.random_bool(0.03)).count());
    Sums {
        captions: real(words),
        hits: trues,
        decided: trues,
        trues,
    }
}

#[test]
fn longer_captions_alone_give_no_difference_in_density() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(27);
    let mut false_findings = |statistic| {
        let finds_one = |_: &usize| {
            let strata =
                (0..12).map(|_| Stratum::new(&[writer(400, &mut rng)], &[writer(100, &mut rng)]));
            test_by(statistic, strata.collect(), 0).unwrap().p < SIGNIFICANCE
        };
        real((0..1_000).filter(finds_one).count()) / 1_000.0
    };
    let [plain, scaled] = [Statistic::Difference, Statistic::ScaledBySize].map(&mut false_findings);
    println!("plain {plain}, scaled {scaled}");
    assert!(
        plain > 0.08 && scaled < 0.065,
        "plain {plain}, scaled {scaled}"
    );
}

/// Draws one worker's words from a vocabulary in which the first are the commonest. Each worker has a favourite.
fn vocabulary_of(words: usize, rng: &mut impl Rng) -> features::Unit {
    let favourite = rng.random_range(0..200);
    let draw = |_| {
        if rng.random_bool(0.08) {
            favourite
        } else {
            (0..3).map(|_| rng.random_range(0..200)).min().unwrap()
        }
    };
    let counts = (0..words).map(draw).counts();
    features::Unit {
        size: real(words),
        values: counts
            .into_iter()
            .sorted()
            .map(|(word, count)| (word, real(count)))
            .collect(),
    }
}

#[test]
fn at_most_one_study_in_twenty_shows_a_word_where_none_differs() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(28);
    for lengths in [[100, 100], [400, 100]] {
        let shows_any = |_: &usize| {
            let strata = (0..12)
                .map(|_| lengths.map(|words| vec![vocabulary_of(words, &mut rng)]))
                .collect_vec();
            features::adjusted_p_values(&strata, 200, 0)
                .iter()
                .any(|&p| p < SIGNIFICANCE)
        };
        let share = real((0..600).filter(shows_any).count()) / 600.0;
        println!("{lengths:?}: {share}");
        // That is 5% and two standard errors of the simulation.
        assert!(share <= 0.068, "{lengths:?}: {share}");
    }
}
