//! Tests through the real server, database and binary. They run on SQLite, and on PostgreSQL when
//! `TACIT_TEST_POSTGRES` holds the URL of a server on which they may make databases. Those that need
//! PostgreSQL are ignored, and have names that begin with `on_postgres_`, by which `scripts/test` runs them.
//!
//! Each has a runtime of several threads: while it waits for a command, a rollback that the command
//! is waiting for must still be sent.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod access;
mod accounts;
mod api;
mod arrival;
mod audit;
mod audit_objects;
mod audit_parquet;
mod audit_sample;
mod audit_upload;
mod backup;
mod batches;
mod benchmarks;
mod bonuses;
mod budget;
mod checks;
mod commands;
mod comparisons;
mod demo;
mod erasure;
mod estimates;
mod exports;
mod faults;
mod findings;
mod formats;
mod full_disk;
mod gallery;
mod growth;
mod held_work;
mod https;
mod image_sets;
mod images;
mod imports;
mod interruptions;
mod invitations;
mod jobs;
mod label_imports;
mod languages;
mod limits;
mod lookalikes;
mod mix;
mod models;
mod operating;
mod overview;
mod own_work;
mod pasting;
mod pay;
mod pooler;
mod prolific;
mod prolific_drafts;
mod prolific_mismatches;
mod prolific_reads;
mod prolific_terms;
mod proxies;
mod quality;
#[cfg(debug_assertions)]
mod queries;
mod readers;
mod recruitment;
mod redaction;
mod release;
mod released;
mod released_jobs;
mod report;
mod restoring;
mod results;
mod returning;
mod review;
mod rulings;
mod saving;
mod setup;
mod simple_study;
mod speech;
mod stale_pages;
mod stored_files;
mod study_removal;
mod support;
mod surveys;
mod task;
mod time;
mod token_expiry;
mod upgrades;
mod verified;
