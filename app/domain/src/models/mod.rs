//! Vision-language models behind endpoints: what they are asked, and what their replies come to.

pub mod lists;
mod local_path;
mod markup;
mod model;
mod prediction;
pub mod prompts;
mod refusal;
mod reply;
mod tally;

pub use local_path::{short_model_id, without_folders};
pub use markup::Said;
pub use model::{BaseUrl, KeyVariable, Limits, Model, Temperature};
pub use prediction::read_prediction;
pub use reply::{Outcome, READER_VERSION, Reply, Usage};
pub use tally::{FailedRequest, Plan, Tally, Work, WorkKind};
