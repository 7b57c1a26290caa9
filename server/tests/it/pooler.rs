//! Tacit behind a real PgBouncer.
