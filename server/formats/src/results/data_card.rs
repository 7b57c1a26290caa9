//! The README of an exported data set: what was asked, what was paid, and whose the photos are.

use std::collections::BTreeMap;
use std::fmt;

use tacit_domain::duration;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::results::export::{IMAGEFOLDER_NOTE, Verification};
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::study::{InstructionPreset, StudySpec};
use tacit_domain::words::{as_markdown, grouped, listed, plural};

pub struct DataCard {
    spec: StudySpec,
    terms: Vec<Terms>,
    captions_by_condition: BTreeMap<String, CaptionCounts>,
    pub workers: usize,
    pub has_uncounted: bool,
    /// Present if only verified captions were exported.
    pub verification: Option<Verification>,
    /// The number of photos under each licence.
    pub licences: BTreeMap<Option<String>, usize>,
}

#[derive(Clone, Copy, Default)]
pub struct CaptionCounts {
    pub written: usize,
    pub imported: usize,
    pub by_model: usize,
}

impl DataCard {
    pub fn new(spec: StudySpec, terms: Vec<Terms>) -> Self {
        Self {
            spec,
            terms,
            captions_by_condition: BTreeMap::new(),
            workers: 0,
            has_uncounted: false,
            verification: None,
            licences: BTreeMap::new(),
        }
    }

    /// Returns the counts of one condition, for the caller to add to.
    pub fn counts_of(&mut self, condition: &str) -> &mut CaptionCounts {
        self.captions_by_condition
            .entry(condition.into())
            .or_default()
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
        self.write_instructions(f)?;
        self.write_pay(f)?;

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

    fn write_instructions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n## Instructions")?;
        for condition in &self.spec.conditions {
            let Some(&CaptionCounts {
                written,
                imported,
                by_model,
            }) = self.captions_by_condition.get(&condition.name)
            else {
                continue;
            };
            writeln!(f, "\n### {}\n", as_markdown(&condition.name))?;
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
                let origin = InstructionPreset::origin(condition.preset);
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

    fn write_pay(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
                "\n## Pay\n\n{} {source}, under pseudonyms.\n",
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
