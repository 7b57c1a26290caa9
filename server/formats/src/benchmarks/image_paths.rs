//! Finds the files that a benchmark's items name.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::benchmarks::NewItem;
use tacit_domain::parse::Invalid;
use tacit_domain::words::plural;

use crate::images::image_files::{Found, tidy};
use crate::images::index::Index;
use crate::records::Complaints;

/// One of a benchmark's images.
#[derive(Clone)]
pub struct NamedImage {
    /// The first item that names it.
    pub position: usize,
    /// The path as that item has it.
    pub named: String,
    pub file: Found,
}

impl NamedImage {
    /// Tells whether the file is where the item says, within some folder.
    fn is_at_its_path(&self) -> bool {
        let named = tidy(&self.named).unwrap_or_default();
        self.file.path == named
            || self.file.path.ends_with(&format!("/{named}"))
            || self.file.file_name() == in_coco(&named)
    }
}

/// Gives a name such as `42.jpg` the zeros that COCO's files have, and What'sUp leaves out.
fn in_coco(name: &str) -> String {
    format!("{name:0>16}")
}

/// Finds the file for each path that the items name, by its name alone if the path is wrong.
pub fn find(items: &[NewItem], files: &[Found]) -> Result<Vec<NamedImage>, Invalid> {
    let index = Index::new(files.iter().map(|file| (file.path.as_str(), file)));
    let mut images = Vec::new();
    let mut claims: HashMap<&str, (String, &str)> = HashMap::new();
    let mut complaints = Complaints::default();
    for (position, item) in items.iter().enumerate().unique_by(|(_, item)| &item.image) {
        let path = tidy(&item.image).unwrap_or_default();
        let mut complain = |problem: &str| {
            complaints.add_at(format_args!("item {position} ({})", item.image), problem);
        };
        match index.find(&path).or_else(|| index.find(&in_coco(&path))) {
            Some(file) => {
                // Of “a/1.jpg” and “b/1.jpg”, one is missing if there is only one “1.jpg”.
                let (first_path, first_named) = claims
                    .entry(&file.path)
                    .or_insert((path.clone(), &item.image));
                if *first_path == path {
                    images.push(NamedImage {
                        position,
                        named: item.image.clone(),
                        file: file.clone(),
                    });
                } else {
                    complain(&format!(
                        "this and {first_named} are different paths, and there is only one file for both"
                    ));
                }
            }
            None if index.is_ambiguous(&path) => {
                complain("there is no image at this path, and several others have its name");
            }
            None => complain("there is no such image"),
        }
    }
    complaints.finish().map(|()| images)
}

/// Says how many images were found by their names alone, with an example.
pub fn wrong_paths_warning(images: &[NamedImage]) -> Option<String> {
    let moved = images
        .iter()
        .filter(|image| !image.is_at_its_path())
        .collect_vec();
    let NamedImage { named, file, .. } = moved.first()?;
    Some(format!(
        "The file gives a wrong path for {}. Each was found by its name, which no other file has: {named} was found as {}.",
        plural(moved.len(), "image"),
        file.path
    ))
}
