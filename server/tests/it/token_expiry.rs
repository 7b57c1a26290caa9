//! An API token ends with time, and with its owner's password.
