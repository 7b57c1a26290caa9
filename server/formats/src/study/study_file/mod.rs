//! The study file: one study as TOML. `docs/study-file.md` describes it.

mod read;
mod write;

pub use read::{StudyFile, lexicon, read, read_with};
pub use write::{write, write_template, write_text};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use tacit_domain::study::{StudyPreset, StudySpec};
    use tacit_domain::words::clean;

    use super::*;

    const MINIMAL: &str = r#"slug = "pilot"
title = "Zoë’s photos"
image_set = "coco-100"
estimate = "10m"
hourly_rate = "15.00"

[[conditions]]
name = "first"
preset = "coco"
"#;

    fn spec(text: &str) -> StudySpec {
        read(text.as_bytes()).unwrap().spec
    }

    fn complaint(text: &str) -> String {
        read(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn a_file_as_people_type_it_means_the_same() {
        for (usual, typed) in [
            ("slug", "\u{feff}slug"),
            ("\n", "\r\n"),
            ("\"15.00\"", "15"),
            ("\"15.00\"", "15.0"),
            ("\"15.00\"", "\"$15\""),
            ("\"10m\"", "\"10 minutes\""),
            ("\"coco\"", "\"COCO\""),
            ("preset", "min_words = \"8\"\nPreset"),
        ] {
            assert_eq!(
                spec(&MINIMAL.replace(usual, typed)),
                spec(MINIMAL),
                "{typed:?}"
            );
        }
    }

    #[test]
    fn a_mistake_names_its_line_and_key() {
        for (usual, typed, expected) in [
            (
                "hourly_rate",
                "hourly_rat",
                "line 5: “hourly_rat” is not a known key; did you mean “hourly_rate”?",
            ),
            (
                "\"10m\"",
                "10",
                "line 4, estimate: “10” is not a length of time",
            ),
            (
                "\"coco\"",
                "\"lava\"",
                "line 9, preset: “lava” is not known; did you mean “llava”?",
            ),
            (
                "preset = \"coco\"",
                "",
                "line 7, instructions: give instructions or a preset",
            ),
            ("estimate = \"10m\"", "", "estimate: this is required"),
            ("\"10m\"", "10m", "line 4"),
            ("estimate = ", "estimate =\u{a0}", "no-break space"),
            (
                "\"coco\"\n",
                "\"coco\"\nbonus_cap = 5",
                "line 10: “bonus_cap” belongs above the first [[conditions]]",
            ),
            (
                "[[conditions]]",
                "[[condition]]",
                "did you mean “conditions”?",
            ),
        ] {
            let complaint = complaint(&MINIMAL.replace(usual, typed));
            assert!(complaint.contains(expected), "{complaint}");
        }
    }

    #[test]
    fn two_conditions_cannot_share_a_name() {
        let twice = format!("{MINIMAL}[[conditions]]\nname = \"First\"\npreset = \"ours\"");
        assert!(complaint(&twice).contains("line 11, name: another condition has this name"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_written_reads_back(text in "x[\"'\\\\\n\t #=\\[\\]é🐈a\u{1}]{0,24}") {
            let mut study = StudyPreset::Length.spec(&"set".parse()?, &"C1".parse()?);
            study.settings.consent = Some(clean(&text));
            study.settings.exclude_participants_of = vec!["a".parse()?, "b".parse()?];
            study.conditions[0].preset = None;
            study.conditions[0].instructions = clean(&text);
            prop_assert_eq!(spec(&write(&study)), study);
        }
    }
}
