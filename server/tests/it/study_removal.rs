//! Deleting a study by command, and loading a report again after a load that did not end.
