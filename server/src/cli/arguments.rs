//! Parsers for arguments that several commands have.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_domain::audit::subject::Subject;
use tacit_domain::parse;
use tacit_service::{Core, audit, study};

/// The help lists the options that every command has under this heading.
pub const GLOBAL_HEADING: &str = "Global options";

/// Parses one of an enum's names, and lists them in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantArray + Copy + Into<&'static str> + Send + Sync,
{
    let names = T::VARIANTS
        .iter()
        .map(|&variant| -> &'static str { variant.into() });
    PossibleValuesParser::new(names).try_map(|name| parse::variant(&name))
}

/// Parses a whole number from 1 to `max`.
pub fn number_up_to(
    max: usize,
) -> impl Fn(&str) -> Result<usize, parse::Invalid> + Clone + Send + Sync {
    move |typed| parse::whole_number(typed, 1..=max)
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct SubjectName {
    /// A study
    slug: Option<String>,
    /// A saved audit, in place of a study
    #[arg(long, value_name = "NAME")]
    audit: Option<String>,
}

impl SubjectName {
    pub async fn get(&self, core: &Core) -> Result<Subject> {
        Ok(match &self.audit {
            Some(name) => audit::get(core, name).await?.into(),
            None => study::get(core, self.slug.as_deref().unwrap_or_default())
                .await?
                .into(),
        })
    }
}
