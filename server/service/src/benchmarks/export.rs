//! Writes a benchmark's items and photos, for scoring elsewhere.

use std::collections::HashMap;
use std::io::Write;

use tacit_domain::benchmarks::{Benchmark, Item};
use tacit_formats::benchmarks::items_file;
use tacit_formats::bundle::Bundle;
use tacit_store::benchmarks::items;

use crate::images::{self, Size};
use crate::{Core, Result};

/// It goes with every export, since whoever has only the binary has no other copy.
const SCRIPT: &str = include_str!("../../../../scripts/score_open_clip.py");

pub async fn export(
    core: &Core,
    benchmark: &Benchmark,
    mut bundle: Bundle<impl Write + Send>,
) -> Result<()> {
    let all = items::all(&mut core.db.read().await?, benchmark.id).await?;
    // A photo is named after its first item. Its own path came from a file, and could lead anywhere.
    let mut paths = HashMap::new();
    for Item {
        position,
        image,
        photo,
        ..
    } in &all
    {
        if !paths.contains_key(image) {
            let path = format!("images/{position}.jpg");
            let jpeg = images::photo(core, &photo.digest, Size::Full).await?;
            bundle.file(&path)?.write_all(&jpeg)?;
            paths.insert(image, path);
        }
    }
    items_file::write(
        &all,
        |item| paths[&item.image].clone(),
        bundle.file("benchmark.json")?,
    )?;
    bundle
        .file("score_open_clip.py")?
        .write_all(SCRIPT.as_bytes())?;
    Ok(bundle.finish()?)
}
