//! Looks files up by paths that may not be quite right.

use std::collections::HashMap;

use super::image_files::file_name;

/// Finds a thing by its path, or by its file name alone if no other has that name.
pub struct Index<'a, T>(HashMap<&'a str, Vec<(&'a str, T)>>);

impl<'a, T: Copy> Index<'a, T> {
    pub fn new(things: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (path, thing) in things {
            by_name
                .entry(file_name(path))
                .or_insert_with(|| Vec::with_capacity(1))
                .push((path, thing));
        }
        Self(by_name)
    }

    pub fn find(&self, path: &str) -> Option<T> {
        let ends_alike = |known_path: &str| {
            known_path
                .strip_suffix(path)
                .is_some_and(|start| start.ends_with('/'))
        };
        match self.0.get(file_name(path))?.as_slice() {
            [(_, only)] => Some(*only),
            several => {
                let exact = several.iter().find(|(known_path, _)| *known_path == path);
                let mut nested = several
                    .iter()
                    .filter(|(known_path, _)| ends_alike(known_path));
                exact
                    .or_else(|| nested.next().filter(|_| nested.next().is_none()))
                    .map(|(_, thing)| *thing)
            }
        }
    }

    pub fn is_ambiguous(&self, path: &str) -> bool {
        self.0
            .get(file_name(path))
            .is_some_and(|things| things.len() > 1)
    }
}
