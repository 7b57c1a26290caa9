//! Answers with an export, for a page or for the API.

use axum::http::HeaderValue;
use axum::response::Response;
use tacit_domain::audit::subject::Subject;
use tacit_domain::results::export::Verification;
use tacit_domain::results::export::{Options, Table};
use tacit_service::results::exports;
use tacit_service::{Core, Result};

use super::page::written_file;

/// This header counts the captions that an export of verified or checked ones has left out.
const LEFT_OUT: &str = "tacit-left-out";

/// Sends an export by way of a temporary file, so that a slow download holds no database connection,
/// and a failure is an error and not a shorter table.
pub(super) async fn export_file(
    core: &Core,
    subject: &Subject,
    table: Table,
    options: &Options,
) -> Result<Response> {
    let mut file = tempfile::tempfile_in(core.scratch_folder())?;
    let exported = exports::write_of(core, subject, table, options, &mut file).await?;
    let name = subject.name();
    // A download has no page on which to say what it left out, so its name does.
    let verified = exported
        .verification
        .map(|verification| {
            format!(
                "-verified-{}-of-{}",
                exported.rows,
                exported.rows + verification.left_out()
            )
        })
        .unwrap_or_default();
    let checked = exported
        .checks
        .map(|counts| format!("-checked-{}-of-{}", exported.rows, counts.total()))
        .unwrap_or_default();
    let mut response = written_file(
        &format!(
            "{name}-{table}{verified}{checked}.{}",
            options.format.extension()
        ),
        file,
    )?;
    let left_out = exported.verification.map(Verification::left_out);
    if let Some(left_out) =
        left_out.or(exported.checks.map(|counts| counts.total() - exported.rows))
    {
        response
            .headers_mut()
            .insert(LEFT_OUT, HeaderValue::from(left_out));
    }
    Ok(response)
}
