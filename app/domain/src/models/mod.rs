//! Vision-language models behind endpoints: what they are asked, and what their replies come to.

mod local_path;
mod model;
pub mod prompts;
mod reply;
mod tally;

pub use local_path::{short_model_id, without_folders};
pub use model::{BaseUrl, KeyVariable, Limits, Model};
pub use reply::{Outcome, Reply, Usage, read_prediction};
pub use tally::{FailedRequest, Plan, Tally, Work};
