//! The study file: one study as TOML. `docs/study-file.md` describes it.

mod read;
mod write;

pub use read::{StudyFile, lexicon, read, read_with};
pub use write::{write, write_template, write_text};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use tacit_domain::study::survey::{SurveyQuestion, When};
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

    const SURVEY: &str = r#"[[survey]]
name = "tool"
question = "Which?"
options = ["Yes, a lot", "No"]
admit = ["No"]
"#;

    #[test]
    fn a_mistake_in_the_survey_names_its_line_and_key() {
        let again = format!("admit = ['No']\n{}", SURVEY.replace("tool", "Tool"));
        for (usual, typed, expected) in [
            ("\"tool\"", "'a b'", "line 11, name: “a b” must be up to 40"),
            (
                "question = \"Which?\"",
                "",
                "line 10, question: this is required",
            ),
            (
                "question",
                "when = 'during'\nquestion",
                "line 12, when: “during” is not known",
            ),
            (
                "question",
                "when = 'after'\nquestion",
                "line 15, admit: only a question before",
            ),
            (
                "question",
                "optional = true\nquestion",
                "line 15, admit: a question that may be left empty",
            ),
            (
                "options",
                "# options",
                "line 14, admit: only a question with options",
            ),
            (
                "\"Yes, a lot\", ",
                "",
                "line 13, options: give from 2 to 50",
            ),
            (
                "\"Yes, a lot\"",
                "'No'",
                "line 13, options: “No” is given twice",
            ),
            ("Yes, a", "Yes\\na", "line 13: “options” takes a list"),
            ("[\"No\"]", "[]", "line 14: “admit” takes a list"),
            (
                "[\"No\"]",
                "['no']",
                "line 14, admit: “no” is not one of the options; did you mean “No”?",
            ),
            (
                "admit = [\"No\"]",
                &again,
                "line 16, name: another question has this name",
            ),
        ] {
            let complaint = complaint(&(MINIMAL.to_owned() + &SURVEY.replace(usual, typed)));
            assert!(complaint.contains(expected), "{complaint}");
        }
        let many: String = (0..30)
            .map(|n| SURVEY.replace("tool", &n.to_string()))
            .collect();
        assert_eq!(
            complaint(&(MINIMAL.to_owned() + &many)),
            "line 111, name: a survey has at most 20 questions"
        );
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

        #[test]
        fn a_survey_reads_back(text in "x[\"'\\\\ ,#=\\[\\]é🐈a]{0,24}", is_retired: bool) {
            let mut study = spec(MINIMAL);
            let option = clean(&text);
            let question = SurveyQuestion {
                name: "First-language_2".into(),
                when: When::Before,
                text: option.clone(),
                options: vec![option.clone(), "1, or 2".into()],
                admit: vec![option],
                is_optional: false,
                is_retired,
            };
            study.settings.survey.add(question).unwrap();
            prop_assert_eq!(spec(&write(&study)), study);
        }
    }
}
