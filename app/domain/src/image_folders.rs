//! Tells when a path has the name of a set's image, and yet means a file of another folder.

use std::collections::{HashMap, HashSet};

use crate::images::comparable_name;

/// The folders that a set's images were imported from.
#[derive(Debug, Default)]
pub struct ImageFolders {
    by_image: HashMap<String, String>,
    /// Each folder, and what is left of it without each further parent.
    known: HashSet<String>,
}

impl ImageFolders {
    /// Takes each image's name with its folder.
    pub fn new(images: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut folders = Self::default();
        for (name, folder) in images {
            let folder = comparable_name(&folder);
            folders.known.extend(ends(&folder).map(String::from));
            folders.by_image.insert(comparable_name(&name), folder);
        }
        folders
    }

    /// Returns the folder of the image with this name, if the path fits another of the set's folders
    /// better. Any other folder in a path is taken to be where the photos once lay.
    pub fn contradicted_by(&self, path: &str, name: &str) -> Option<&str> {
        let own = self.by_image.get(&comparable_name(name))?;
        let path = comparable_name(path);
        let (typed, _) = path.rsplit_once('/')?;
        let best_fit = ends(typed).find(|end| self.known.contains(*end))?;
        (!ends(own).any(|end| end == best_fit)).then_some(own)
    }
}

/// Gives a path, and then what is left of it without each further folder. No set has longer names.
pub fn ends(path: &str) -> impl Iterator<Item = &str> {
    const MAX_FOLDERS: usize = 30;
    let starts: Vec<_> = path.rmatch_indices('/').take(MAX_FOLDERS).collect();
    let ends = starts
        .into_iter()
        .rev()
        .map(|(slash, _)| &path[slash + 1..]);
    std::iter::once(path).chain(ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_folder_of_the_set_contradicts_a_name() {
        let images = [("1.jpg", "train/images"), ("2.jpg", "val/images")];
        let folders = ImageFolders::new(images.map(|(name, folder)| (name.into(), folder.into())));
        for (path, is_contradicted) in [
            ("1.jpg", false),
            ("images/1.jpg", false),
            ("/data/train/images/1.jpg", false),
            ("https://host.invalid/photos/1.jpg", false),
            ("val/images/1.jpg", true),
            ("/data/val/images/1.jpg", true),
        ] {
            let folder = folders.contradicted_by(path, "1.jpg");
            assert_eq!(folder.is_some(), is_contradicted, "{path}");
        }
    }
}
