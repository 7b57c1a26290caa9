//! Models as annotators and as judges, against a stand-in for their endpoint.

mod captioning;
mod endpoints;
mod faults;
mod judging;
mod rereading;
mod secrets;

use serde_json::Value;

use crate::support::{Site, assert_has};

const MODELS: &str = "/admin/studies/pilot/models";
const CAPTION: &str = "models caption pilot --model vlm";
const JUDGE: &str = "models judge pilot --model vlm";
const WHOLE: &str = "Two shapes stand under a plain grey sky";

/// Returns what is stored of the study's requests.
fn requests(site: &Site) -> Vec<Value> {
    let lines = site.install.run("models requests pilot").0;
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
