//! Answers that several of the benchmarks' handlers give.

use axum::response::{IntoResponse, Response};
use tacit_app::components::notice::Notice;
use tacit_domain::jobs::JobReport;
use tacit_domain::parse;
use tacit_domain::report::Table;
use tacit_formats::results::report::{self, Style};
use tacit_service::Result;

use crate::http::page::attachment;

/// Answers with a table as a download. Its `name` is made of slugs and fixed words.
pub fn table_file(table: &Table, name: &str, extension: &str) -> Result<Response> {
    let style: Style = parse::variant(extension)?;
    let name = format!("{name}.{}", <&str>::from(style));
    Ok((attachment(&name), report::write(table, style)?).into_response())
}

pub fn notice_of(report: JobReport) -> Notice {
    Notice::done(report.text).with_warnings(report.warnings)
}
