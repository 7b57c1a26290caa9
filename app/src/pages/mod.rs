//! Pages: plain data in, HTML out. Workers' pages and staff pages do not import each other.

pub mod message;
pub mod staff;
pub mod worker;
