//! The table of invited people's links, for a mail merge.

use std::io;

use tacit_domain::collect::invitation::Invitation;

use crate::table_writer::{Cell, Dialect, TableWriter};

pub fn write_links(
    invitations: &[Invitation],
    link: &dyn Fn(&Invitation) -> String,
    dialect: Dialect,
) -> io::Result<String> {
    let mut file = Vec::new();
    let mut table = TableWriter::new(
        &mut file as &mut (dyn io::Write + Send),
        &["name", "link"],
        dialect,
    )?;
    for invitation in invitations {
        table.row(&[Cell::text(&invitation.name), Cell::Text(link(invitation))])?;
    }
    table.finish()?;
    String::from_utf8(file).map_err(io::Error::other)
}
