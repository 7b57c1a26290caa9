//! The README of an exported data set: what was asked, what was paid, and whose the photos are.

use std::collections::BTreeMap;
use std::fmt;

use tacit_domain::duration;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::redaction::Redactor;
use tacit_domain::results::export::{CheckCounts, IMAGEFOLDER_NOTE, Verification};
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::study::{InstructionPreset, Settings, StudySpec};
use tacit_domain::words::{as_markdown, grouped, listed, plural};

pub struct DataCard {
    spec: StudySpec,
    terms: Vec<Terms>,
    captions_by_condition: BTreeMap<String, CaptionCounts>,
    pub workers: usize,
    pub has_uncounted: bool,
    /// Present if only verified captions were exported.
    pub verification: Option<Verification>,
    /// Present if only checked captions were exported.
    pub checks: Option<CheckCounts>,
    /// The number of photos under each licence.
    pub licences: BTreeMap<Option<String>, usize>,
}

#[derive(Clone, Copy, Default)]
struct CaptionCounts {
    written: usize,
    imported: usize,
    by_model: usize,
}

impl DataCard {
    pub fn new(mut spec: StudySpec, terms: Vec<Terms>, redactor: &Redactor) -> Self {
        for condition in &mut spec.conditions {
            condition.instructions = redactor.without_codes(&condition.instructions);
        }
        Self {
            spec,
            terms,
            captions_by_condition: BTreeMap::new(),
            workers: 0,
            has_uncounted: false,
            verification: None,
            checks: None,
            licences: BTreeMap::new(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.spec.settings
    }

    /// Counts a caption of this condition. It is an imported one unless a worker or a model wrote it.
    pub fn add(&mut self, condition: &str, is_by_worker: bool, is_by_model: bool) {
        let counts = self
            .captions_by_condition
            .entry(condition.into())
            .or_default();
        match (is_by_worker, is_by_model) {
            (true, _) => counts.written += 1,
            (false, true) => counts.by_model += 1,
            (false, false) => counts.imported += 1,
        }
    }

    pub fn captions(&self) -> usize {
        self.captions_by_condition
            .values()
            .map(|counts| counts.written + counts.imported + counts.by_model)
            .sum()
    }
}

impl fmt::Display for DataCard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "---\ntask_categories:\n- image-to-text\n---\n")?;
        writeln!(f, "# {}\n", as_markdown(&self.spec.settings.title))?;
        let captions = plural(self.captions(), "caption");
        let photos = plural(self.licences.values().sum(), "photo");
        writeln!(
            f,
            "{captions} of {photos}, exported from Tacit. `train/metadata.jsonl` has one row for each."
        )?;
        writeln!(f, "{IMAGEFOLDER_NOTE}")?;
        if self.has_uncounted {
            writeln!(
                f,
                "Surplus, excluded and unfinished work is included: see the `status` column."
            )?;
        }

        self.write_checks(f)?;
        self.write_instructions(f, "##")?;
        self.write_pay(f, "## Pay")?;

        writeln!(
            f,
            "\n## Licences\n\nThe photos belong to their authors, and are scaled copies. Each row gives the licence and source.\n"
        )?;
        for (licence, &photos) in &self.licences {
            writeln!(
                f,
                "- {}: {}",
                licence
                    .as_deref()
                    .map_or("Not recorded".into(), as_markdown),
                grouped(photos)
            )?;
        }
        Ok(())
    }
}

impl DataCard {
    fn write_checks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n## What was checked\n")?;
        if let Some(checks) = self.checks {
            return writeln!(
                f,
                "People checked each caption as a whole, and `caption` is its final text. {}",
                checks.in_words(false)
            );
        }
        let Some(verification) = self.verification else {
            return writeln!(
                f,
                "No caption was left out for what reviewers said of it, so any may be wrong about its photo."
            );
        };
        let types = self.spec.lexicon.types.iter();
        let types = listed(types.map(|reasoning_type| as_markdown(&reasoning_type.name)));
        writeln!(
            f,
            "Only keywords decided which captions are here, of the types {types}. No caption was checked as a whole, so any may be wrong about its photo.\n\n{verification}"
        )
    }

    /// `level` is the marks that begin its heading.
    pub(crate) fn write_instructions(
        &self,
        f: &mut fmt::Formatter<'_>,
        level: &str,
    ) -> fmt::Result {
        writeln!(f, "\n{level} Instructions")?;
        for condition in &self.spec.conditions {
            let Some(&CaptionCounts {
                written,
                imported,
                by_model,
            }) = self.captions_by_condition.get(&condition.name)
            else {
                continue;
            };
            writeln!(f, "\n{level}# {}\n", as_markdown(&condition.name))?;
            if imported > 0 {
                writeln!(
                    f,
                    "{} imported, with no record of how they were written.\n",
                    plural(imported, "caption")
                )?;
            }
            if by_model > 0 {
                writeln!(
                    f,
                    "{} by a model, which the `model` column names ({}):\n",
                    plural(by_model, "caption"),
                    condition.length
                )?;
            }
            if written > 0 {
                let mut origin = InstructionPreset::origin(condition.preset);
                origin.extend(
                    condition
                        .manner
                        .in_words()
                        .map(|manner| format!("; {manner}")),
                );
                writeln!(
                    f,
                    "{} by workers ({origin}; {}):\n",
                    plural(written, "caption"),
                    condition.length
                )?;
            }
            if written + by_model > 0 {
                condition
                    .instructions
                    .lines()
                    .try_for_each(|line| writeln!(f, "> {line}"))?;
            }
        }
        Ok(())
    }

    pub(crate) fn write_pay(&self, f: &mut fmt::Formatter<'_>, heading: &str) -> fmt::Result {
        if self.workers > 0 {
            let source = match self.spec.settings.recruitment {
                Recruitment::Prolific => "from Prolific",
                Recruitment::Panel => "from a panel or a list",
                Recruitment::Invited => "by personal invitation",
                Recruitment::Open => {
                    "who followed an open link, and of whom some may be the same person"
                }
            };
            writeln!(
                f,
                "\n{heading}\n\n{} {source}, under pseudonyms.\n",
                plural(self.workers, "worker")
            )?;
            for terms in &self.terms {
                if terms.is_unpaid() {
                    writeln!(f, "- Unpaid.")?;
                    continue;
                }
                let [rate, base, cap] = [terms.hourly_rate, terms.base(), terms.bonus_cap]
                    .map(|amount| terms.currency.format(amount));
                let estimate = duration::in_words(terms.estimate);
                writeln!(
                    f,
                    "- {rate} an hour: {base} for an estimated {estimate}, and a bonus of up to {cap} for longer."
                )?;
            }
        }
        Ok(())
    }
}
