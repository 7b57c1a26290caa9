//! A release's README: a datasheet that says only what the data shows, and marks what Tacit cannot know.

use std::fmt::{self, Formatter};

use itertools::Itertools;
use serde_json::json;
use tacit_domain::report::Table;
use tacit_domain::results::quality::Quality;
use tacit_domain::words::{as_markdown, grouped, listed, plural};

use super::contents::{Contents, PhotoTerms, StudyPart};
use super::shard::{ID_MEANING, IMAGE_MEANING, TAG_MEANING, TEXT_COLUMNS, text_names};
use crate::results::report::{self, Style};

pub(super) struct Datasheet<'a> {
    pub contents: &'a Contents,
    pub tags: &'a [String],
}

impl fmt::Display for Datasheet<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let contents = self.contents;
        let options = &contents.options;
        self.front_matter(f)?;
        writeln!(f, "\n# {}\n", as_markdown(options.name.as_str()))?;
        writeln!(
            f,
            "{}. Version {}, of {}.\n",
            contents.size_in_words(),
            options.version,
            contents.day.0.format("%-d %B %Y")
        )?;
        writeln!(
            f,
            "Tacit {} filled this datasheet in from the data. What it cannot know is marked “To fill in”.\n",
            contents.tacit_version
        )?;
        writeln!(
            f,
            "[To fill in: why the data set was made, who made and funded it, and what it should and should not be used for.]"
        )?;
        self.rows(f)?;
        self.licences(f)?;
        for study in &contents.studies {
            write_study(study, f)?;
        }
        self.limits(f)?;
        writeln!(
            f,
            "\n## Citation\n\n```bibtex\n{}\n```",
            contents.citation()
        )
    }
}

impl Datasheet<'_> {
    /// Writes the YAML that Hugging Face reads. Texts are quoted as in JSON, which YAML takes too.
    fn front_matter(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let options = &self.contents.options;
        let licence = json!(options.licence.to_string());
        writeln!(f, "---\npretty_name: {}", json!(options.name.as_str()))?;
        match options.licence.url() {
            Some(_) => writeln!(f, "license: {licence}")?,
            None => writeln!(f, "license: other\nlicense_name: {licence}")?,
        }
        // Hugging Face takes only the language itself there, and the whole tag under a key of its own.
        let tags = self.contents.languages();
        let languages = tags
            .iter()
            .filter_map(|tag| tag.split('-').next())
            .unique()
            .collect_vec();
        writeln!(
            f,
            "language: {}\nlanguage_bcp47: {}",
            json!(languages),
            json!(tags)
        )?;
        writeln!(
            f,
            "task_categories: [\"image-to-text\"]\nconfigs:\n- config_name: default\n  data_files:"
        )?;
        for size in &self.contents.splits {
            writeln!(
                f,
                "  - split: {0}\n    path: data/{0}-*.parquet",
                size.split
            )?;
        }
        writeln!(
            f,
            "dataset_info:\n  features:\n  - name: image\n    dtype: image\n  - name: caption_id\n    dtype: int64"
        )?;
        for name in text_names(self.tags) {
            writeln!(f, "  - name: {}\n    dtype: string", json!(name))?;
        }
        writeln!(f, "---")
    }

    fn rows(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Contents {
            options,
            splits,
            checks,
            ..
        } = self.contents;
        writeln!(
            f,
            "\n## Contents\n\nOpen it with `datasets.load_dataset(\"PATH\")`. `SHA256SUMS` has a checksum of each file.\n"
        )?;
        writeln!(f, "| split | captions | photos |\n| --- | ---: | ---: |")?;
        for size in splits {
            writeln!(
                f,
                "| {} | {} | {} |",
                size.split,
                grouped(size.captions),
                grouped(size.photos)
            )?;
        }
        writeln!(
            f,
            "\nEach photo was drawn into one split, with all its captions, at odds of {} and with the seed {}. {}\n",
            options.splits,
            options.seed,
            checks.in_words(!options.is_checked_only)
        )?;
        writeln!(
            f,
            "Each row is one caption. The language is {}.\n",
            listed(
                self.contents
                    .languages()
                    .iter()
                    .map(|tag| format!("`{tag}`"))
            )
        )?;
        writeln!(
            f,
            "| column | meaning |\n| --- | --- |\n| `image` | {IMAGE_MEANING} |\n| `caption_id` | {ID_MEANING} |"
        )?;
        for column in &TEXT_COLUMNS {
            writeln!(f, "| `{}` | {} |", column.name, column.meaning)?;
        }
        (self.tags.iter())
            .try_for_each(|name| writeln!(f, "| {} | {TAG_MEANING} |", as_markdown(name)))
    }

    fn licences(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let licence = &self.contents.options.licence;
        match licence.url() {
            Some(url) => writeln!(
                f,
                "\n## Licences\n\nThe captions are under [{licence}]({url})."
            )?,
            None => writeln!(
                f,
                "\n## Licences\n\nThe captions are under {licence}. [To fill in: its text or its address.]"
            )?,
        }
        writeln!(
            f,
            "That does not cover the photos, which belong to their authors.\n\n| licence | photos | given as |\n| --- | ---: | --- |"
        )?;
        for (
            PhotoTerms {
                licence,
                is_copied,
                has_address,
            },
            &photos,
        ) in &self.contents.photos
        {
            let given_as = match (is_copied, has_address) {
                (true, _) => "a copy",
                (false, true) => "an address",
                (false, false) => "a name and a checksum",
            };
            let licence = licence
                .as_deref()
                .map_or("[To fill in: none is recorded.]".into(), as_markdown);
            writeln!(f, "| {licence} | {} | {given_as} |", grouped(photos))?;
        }
        Ok(())
    }

    fn limits(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Contents {
            options,
            checks,
            studies,
            ..
        } = self.contents;
        writeln!(f, "\n## Limits\n")?;
        if checks.unchecked > 0 && !options.is_checked_only {
            writeln!(
                f,
                "- Nobody checked {}, so any of those may be wrong about its photo.",
                plural(checks.unchecked, "caption")
            )?;
        }
        if checks.checked.total() > 0 {
            writeln!(
                f,
                "- Checkers make mistakes, and a caption that is right may still leave things out."
            )?;
        }
        if studies.iter().any(|study| study.card.workers > 0) {
            writeln!(
                f,
                "- A worker may have used an AI tool. Quality signals catch only some of that."
            )?;
        }
        writeln!(
            f,
            "- Photos are told apart by their files. Two files of one scene, or two sizes of one photo, may be in two splits."
        )?;
        writeln!(
            f,
            "- Workers’ ids and the studies’ codes were taken out of the texts, which left `[id]` or `[code]` in {}. Other personal details that someone typed were not looked for.",
            plural(self.contents.redacted.len(), "caption")
        )?;
        writeln!(
            f,
            "- [To fill in: who the workers were, where the photos come from, whether they show people or may upset, and known biases.]"
        )
    }
}

fn write_study(
    StudyPart {
        card,
        quality,
        consents,
        checks,
        collected_again,
    }: &StudyPart,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    writeln!(
        f,
        "\n## The study {}\n\nIt gave {}.",
        as_markdown(card.settings().slug.as_str()),
        plural(card.captions(), "caption")
    )?;
    card.write_instructions(f, "###")?;
    card.write_pay(f, "### Pay")?;
    write_consents(consents, card.settings().protocol.as_deref(), f)?;

    writeln!(f, "\n### Quality control")?;
    if let Some(signals) = quality.signals_in_words() {
        writeln!(f, "\n{}", as_markdown(&signals))?;
    }
    if card.settings().block_pasting {
        writeln!(f, "\n{}", Quality::PASTING_BLOCKED)?;
    }
    if *collected_again > 0 {
        let photos = plural(*collected_again, "photo");
        writeln!(
            f,
            "\nWorkers described {photos} again, since a caption was wrong or set aside."
        )?;
    }
    let Some(results) = &quality.checks else {
        return writeln!(f, "\nNo person checked its captions.");
    };
    writeln!(
        f,
        "\n{} {}\n\n{}",
        results.finding(),
        results.checkers_in_words(),
        as_markdown_table(&results.by_condition())?
    )?;
    for check in checks.iter().filter(|check| check.card.workers > 0) {
        check.card.write_pay(
            f,
            &format!(
                "### The checkers of {}",
                as_markdown(check.card.settings().slug.as_str())
            ),
        )?;
        write_consents(
            &check.consents,
            check.card.settings().protocol.as_deref(),
            f,
        )?;
    }
    Ok(())
}

fn as_markdown_table(table: &Table) -> Result<String, fmt::Error> {
    let text = report::write(table, Style::Md).map_err(|_| fmt::Error)?;
    Ok(text.trim_end().into())
}

fn write_consents(
    consents: &[String],
    protocol: Option<&str>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    if consents.is_empty() {
        return Ok(());
    }
    match protocol {
        Some(protocol) => writeln!(f, "\nThe ethics protocol is {}.", as_markdown(protocol))?,
        None => writeln!(
            f,
            "\n[To fill in: any review by an ethics board. No protocol is recorded.]"
        )?,
    }
    for (number, text) in consents.iter().enumerate() {
        let who = match (number, consents.len()) {
            (_, 1) => "They",
            (0, _) => "Some",
            _ => "Others",
        };
        writeln!(f, "\n{who} gave consent to this text:\n")?;
        text.lines()
            .try_for_each(|line| writeln!(f, "{}", format!("> {line}").trim_end()))?;
    }
    Ok(())
}
