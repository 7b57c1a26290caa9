//! Parsers for arguments that several commands have.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_domain::parse;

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
