//! Finds the images that a file of captions or tags names.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::id::ImageId;
use tacit_domain::image_folders::{ImageFolders, ends};
use tacit_domain::images::{coco_id, comparable_name};
use tacit_domain::parse::Invalid;
use tacit_domain::parse::Slug;
use tacit_formats::images::image_files::file_name;
use tacit_store::{Conn, images};

/// The images of a set, by their names and by their ids in COCO.
pub(crate) struct ImageIndex {
    set: String,
    by_name: HashMap<String, ImageId>,
    by_comparable_name: HashMap<String, ImageId>,
    with_coco_id: HashMap<u32, Vec<ImageId>>,
    folders: ImageFolders,
    /// The longest path by which the file has named each image so far.
    paths: HashMap<ImageId, String>,
}

impl ImageIndex {
    pub async fn of_set(conn: &mut Conn, set: &Slug) -> crate::Result<Self> {
        let by_name = images::ids_by_name(conn, set).await?;
        Ok(Self::new(
            set.to_string(),
            by_name,
            images::folders(conn, set).await?,
        ))
    }

    fn new(set: String, by_name: HashMap<String, ImageId>, folders: ImageFolders) -> Self {
        let numbered = by_name
            .iter()
            .filter_map(|(name, &image)| Some((coco_id(name)?, image)));
        Self {
            set,
            with_coco_id: numbered.into_group_map(),
            by_comparable_name: by_name
                .iter()
                .map(|(name, &image)| (comparable_name(name), image))
                .collect(),
            by_name,
            folders,
            paths: HashMap::new(),
        }
    }

    /// Finds an image by a name, a path or an address that ends in the name, or an id in COCO.
    pub fn find(&mut self, typed: &str) -> Result<ImageId, Invalid> {
        let path = typed.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let found = ends(path)
            .chain(before_upload(path))
            .find_map(|name| Some((name, self.named(name)?)));
        let Some((name, image)) = found else {
            return self.by_id(typed);
        };
        if let Some(folder) = self.folders.contradicted_by(path, name) {
            let place = if folder.is_empty() {
                "the top folder".into()
            } else {
                format!("“{folder}”")
            };
            return Err(Invalid::value(
                typed,
                format_args!(
                    "is not an image of the set “{}”, whose {name} is from {place}",
                    self.set
                ),
            ));
        }
        // The set may not know the folders, but the file's own paths can still show two photos.
        let path = comparable_name(path);
        let earlier = self.paths.entry(image).or_default();
        if earlier.is_empty() || ends(&path).contains(&earlier.as_str()) {
            *earlier = path;
        } else if !ends(earlier).contains(&path.as_str()) {
            return Err(Invalid(format!(
                "“{typed}” and “{earlier}” are different paths, and the set “{}” has only one image for both",
                self.set
            )));
        }
        Ok(image)
    }

    fn named(&self, name: &str) -> Option<ImageId> {
        let comparable = || self.by_comparable_name.get(&comparable_name(name));
        self.by_name.get(name).or_else(comparable).copied()
    }

    fn by_id(&self, typed: &str) -> Result<ImageId, Invalid> {
        let id = typed
            .strip_suffix(".0")
            .unwrap_or(typed)
            .parse::<u32>()
            .ok();
        if let Some(image) = id.and_then(|id| self.named(&format!("{id:012}.jpg"))) {
            return Ok(image);
        }
        let set = &self.set;
        match id
            .and_then(|id| self.with_coco_id.get(&id))
            .map(Vec::as_slice)
        {
            Some(&[image]) => Ok(image),
            Some(_) => Err(Invalid::value(
                typed,
                format_args!(
                    "is the id of several images in the set “{set}”; give the file’s name"
                ),
            )),
            None => Err(Invalid::value(
                typed,
                format_args!("is not an image of the set “{set}”"),
            )),
        }
    }
}

/// Label Studio puts eight hexadecimal digits and a dash before the name of an uploaded file.
fn before_upload(path: &str) -> Option<&str> {
    let (prefix, name) = file_name(path).split_once('-')?;
    let is_prefix = prefix.len() == 8 && prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_prefix && path.contains("upload/")).then_some(name)
}
