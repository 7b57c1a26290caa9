//! Readers and writers of users' files.

pub mod audit;
pub mod benchmarks;
pub mod bundle;
mod chat;
pub mod collect;
pub mod corpus;
pub mod images;
pub mod invitations;
pub mod json_list;
pub mod latex;
pub mod llava;
pub mod pay;
pub mod records;
pub mod release;
pub mod report;
pub mod results;
pub mod review;
pub mod slice;
pub mod study;
pub mod table_writer;
pub mod text;
pub mod wav;
