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
