//! The second pass as staff set it up and do it. Workers' part is a task, in `tasks/check`.

pub mod console;
pub mod setup;
