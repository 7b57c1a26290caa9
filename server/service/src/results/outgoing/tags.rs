//! The tags of a study's images, as exports and reports give them.

use std::collections::{BTreeMap, HashMap};

use tacit_domain::id::ImageId;
use tacit_domain::study::Study;
use tacit_domain::tags::{Tag, TagName};
use tacit_formats::table_writer::Cell;
use tacit_store::images::{self, tags};

use super::{Columns, Reader};
use crate::Result;

#[derive(Default)]
pub struct Tags {
    names: Vec<TagName>,
    by_image: HashMap<ImageId, Vec<Tag>>,
}

impl Tags {
    pub async fn of(reader: &Reader, study: &Study) -> Result<Self> {
        let conn = &mut *reader.conn().await;
        let Some(set) = images::set_named(conn, &study.settings.source).await? else {
            return Ok(Self::default());
        };
        Ok(Self {
            names: tags::names(conn, set.id).await?,
            by_image: tags::of_set(conn, set.id).await?,
        })
    }

    /// Adds a column for each tag to a table whose rows each have an image.
    pub fn add_to<'a, Row: 'a>(
        &'a self,
        columns: Columns<'a, Row>,
        image: fn(&Row) -> ImageId,
    ) -> Columns<'a, Row> {
        self.names.iter().fold(columns, |columns, name| {
            columns.public(&name.column(), move |row| {
                Cell::optional(self.value(image(row), name), Cell::text)
            })
        })
    }

    /// Returns an image's values by their columns' names. A tag that it lacks has an empty one.
    pub fn by_column(&self, image: ImageId) -> BTreeMap<String, &str> {
        let cell = |name: &TagName| (name.column(), self.value(image, name).unwrap_or_default());
        self.names.iter().map(cell).collect()
    }

    fn value(&self, image: ImageId, name: &TagName) -> Option<&str> {
        let mut tags = self.by_image.get(&image)?.iter();
        Some(&tags.find(|tag| tag.name == *name)?.value)
    }
}
