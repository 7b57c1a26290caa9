//! Invitations: one link for each person, which admits them under their name.

use std::collections::HashMap;

use uuid::Uuid;

use super::submission::Status;
use crate::id::{InvitationId, SubmissionId};
use crate::parse::Invalid;
use crate::participant::ParticipantId;
use crate::review::reviewer::comparable;
use crate::words::grouped;

/// The link's parameter that holds the secret.
pub const PARAMETER: &str = "invitation";

/// A list is added in one transaction, which must stay short.
pub const MAX_INVITATIONS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Invitation {
    pub id: InvitationId,
    pub name: ParticipantId,
    pub secret: Uuid,
    /// Absent until they have consented.
    pub last_submission: Option<LastSubmission>,
}

#[derive(Clone, Copy, Debug)]
pub struct LastSubmission {
    pub id: SubmissionId,
    pub status: Status,
    /// Whether they have finished this submission or an earlier one.
    pub has_finished: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Attendance {
    #[strum(to_string = "not begun")]
    NotBegun,
    #[strum(to_string = "begun")]
    Begun,
    #[strum(to_string = "finished")]
    Finished,
    #[strum(to_string = "turned away")]
    TurnedAway,
    #[strum(to_string = "erased")]
    Erased,
}

impl Invitation {
    /// Tells whether they have finished, but their last work is left out of the results and the usual export.
    pub fn is_left_out(&self) -> bool {
        self.last_submission.is_some_and(|last| {
            last.has_finished
                && matches!(
                    last.status,
                    Status::Surplus | Status::Pending | Status::Excluded
                )
        })
    }

    pub fn attendance(&self) -> Attendance {
        match self.last_submission {
            None => Attendance::NotBegun,
            Some(last) if last.status == Status::Erased => Attendance::Erased,
            Some(last) if last.has_finished => Attendance::Finished,
            Some(last) if matches!(last.status, Status::Unfinished | Status::Restarted) => {
                Attendance::Begun
            }
            Some(_) => Attendance::TurnedAway,
        }
    }
}

/// Reads names, one on each line. Two lines with one name are refused, since they may be two people.
pub fn read_names(text: &str) -> Result<Vec<ParticipantId>, Invalid> {
    let mut lines = (1..).zip(text.lines().map(unquoted)).collect::<Vec<_>>();
    lines.retain(|(_, line)| !line.is_empty());
    // A column that was copied from a spreadsheet comes with its heading.
    let first = lines.first().map_or("", |&(_, line)| line);
    let headings: Vec<_> = first.split([',', ';', '\t']).map(unquoted).collect();
    if (headings.iter()).any(|cell| ["name", "names"].contains(&&*cell.to_lowercase())) {
        if headings.len() > 1 {
            let problem = "heads a table of several columns; give only the column of names";
            return Err(Invalid::value(first, problem));
        }
        lines.remove(0);
    }
    match lines[..] {
        [] => return Err(Invalid("give at least one name".into())),
        [(_, only)] if only.contains([',', ';']) && !text.contains('"') => {
            return Err(Invalid::value(
                only,
                "looks like several names; put each on a line of its own, or one name between quotes",
            ));
        }
        _ if lines.len() > MAX_INVITATIONS => return Err(too_many()),
        _ => {}
    }
    let mut seen = HashMap::new();
    let read = |&(number, line): &(usize, &str)| {
        let on_line = |problem: Invalid| Invalid(format!("line {number}: {problem}"));
        if line.contains('\t') {
            let problem = "has several columns; give only the column of names";
            return Err(on_line(Invalid::value(line, problem)));
        }
        let problem = "cannot be used as a name, which needs a letter or a digit, and has no braces and at most 200 characters";
        let name: ParticipantId = (line
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .parse())
        .map_err(|_| on_line(Invalid::value(line, problem)))?;
        match seen.insert(comparable(name.as_str()), number) {
            None => Ok(name),
            Some(first) => Err(on_line(Invalid::value(
                line,
                format_args!("is on line {first} too; if they are two people, add a letter to one"),
            ))),
        }
    };
    lines.iter().map(read).collect()
}

pub fn too_many() -> Invalid {
    Invalid(format!(
        "a study has at most {} invitations",
        grouped(MAX_INVITATIONS)
    ))
}

/// A spreadsheet saves a name that has a comma between quotes.
fn unquoted(line: &str) -> &str {
    let line = line.trim();
    let inside = line
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.unwrap_or(line).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_means_the_same_as_people_paste_it() {
        for typed in [
            "Zoë\nLee, Ann",
            "Name\r\n Zoe\u{308}\t\r\n\r\n\"Lee, Ann\"\r\n",
        ] {
            let names = read_names(typed).unwrap();
            assert_eq!(names, ["Zoë", "Lee, Ann"].map(|name| name.parse().unwrap()));
        }
    }

    #[test]
    fn a_list_that_could_mean_two_things_is_refused() {
        for (typed, complaint) in [
            ("Ann\nBo\nann", "line 3: “ann” is on line 1 too"),
            ("Ann, Bo, Cy", "looks like several names"),
            ("Bo  Li\nBo Li", "is on line 1 too"),
            ("Kim\tkim@b.org", "has several columns"),
            ("Ann, Bo", "looks like several names"),
            ("name,email\nAnn,a@b.org\nBo,b@b.org", "several columns"),
            ("Ann\n---", "line 2: “---” cannot be used"),
            ("name\n", "at least one name"),
        ] {
            let problem = read_names(typed).unwrap_err().0;
            assert!(problem.contains(complaint), "{problem}");
        }
    }
}
