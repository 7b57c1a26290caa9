//! Pages: plain data in, HTML out. Workers' pages and staff pages do not import each other.

pub mod admin;
pub mod message;
pub mod review;
mod staff;
pub mod worker;

pub use staff::Frame;
