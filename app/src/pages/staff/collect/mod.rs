//! The pages on which researchers read workers' submissions.

pub mod invitations;
pub mod submission;
pub mod submissions;
