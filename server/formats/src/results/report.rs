//! A table of results for a terminal, a spreadsheet or a paper.

use std::io;

use itertools::Itertools;
use tacit_domain::report::{Figure, Grid, Table};
use tacit_domain::words::as_markdown;

use super::latex_table;
use crate::table_writer::{Cell, Dialect, TableWriter};

/// The formats of a table. Each is named by its files' extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Style {
    Txt,
    Csv,
    Md,
    Tex,
}

/// Writes a table in this style.
pub fn write(table: &Table, style: Style) -> io::Result<String> {
    Ok(match style {
        Style::Txt => {
            let rows = table
                .shown
                .rows
                .iter()
                .map(|row| row.iter().map(Figure::to_string).collect());
            let grid = terminal_table(table.shown.headings.clone(), rows);
            format!("{}\n\n{grid}\n\n{}", table.title, table.notes.join("\n"))
                .trim_end()
                .to_owned()
                + "\n"
        }
        Style::Csv => csv(table.data.as_ref().unwrap_or(&table.shown))?,
        Style::Md => markdown(table),
        Style::Tex => latex_table::write(table),
    })
}

/// Lines the cells up in columns, without borders.
pub fn terminal_table(header: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_preset(comfy_table::presets::NOTHING)
        .set_header(header)
        .add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

fn csv(grid: &Grid) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(
        &mut bytes,
        &grid.headings.iter().map(String::as_str).collect_vec(),
        Dialect::Csv,
    )?;
    for row in &grid.rows {
        let cell = |(column, figure): (usize, &Figure)| match (&figure.condition, &figure.value) {
            (Some(condition), _) => Cell::text(&condition.name),
            // A column of figures may hold a name too, which must not reach a spreadsheet as a formula.
            (None, Some(value)) if column >= grid.text_columns && value.parse::<f64>().is_ok() => {
                Cell::Decimal(value.clone())
            }
            (None, value) => Cell::optional(value.clone(), Cell::Text),
        };
        writer.row(&row.iter().enumerate().map(cell).collect_vec())?;
    }
    writer.finish()?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn markdown(
    Table {
        title,
        notes,
        shown,
        ..
    }: &Table,
) -> String {
    let headings = shown
        .headings
        .iter()
        .map(|heading| as_markdown(heading))
        .join(" | ");
    let rows = shown.rows.iter().map(|row| {
        row.iter()
            .map(|figure| as_markdown(&figure.to_string()))
            .join(" | ")
    });
    let alignment = |column| {
        if column < shown.text_columns {
            ":--"
        } else {
            "--:"
        }
    };
    let lines = [
        headings,
        (0..shown.headings.len()).map(alignment).join(" | "),
    ]
    .into_iter()
    .chain(rows);
    let grid = lines.map(|line| format!("| {line} |\n")).join("");
    format!(
        "**{}**\n\n{grid}\n{}\n",
        as_markdown(title),
        as_markdown(&notes.join(" "))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conditions_name_stays_text_in_every_style_and_a_negative_figure_a_number() {
        let row = vec![
            Figure::of("=a|b_50% \\x"),
            Figure::of("-5.0").with("1–2".to_owned()),
        ];
        let table = Table {
            shown: Grid::new(&["Name"], ["@x"], [row]),
            ..Table::default()
        };
        let written = |style| write(&table, style).unwrap();
        assert_eq!(
            written(Style::Csv),
            "\u{feff}Name,'@x\r\n'=a|b_50% \\x,-5.0\r\n"
        );
        assert!(
            written(Style::Md).contains("| :-- | --: |\n| =a\\|b\\_50% \\\\x | -5.0 (1–2) |\n")
        );
        assert!(written(Style::Tex).contains(
            r"=a$|$b\_50\% \textbackslash{}x & \begin{tabular}[t]{@{}r@{}}-5.0\\ \scriptsize 1--2"
        ));
    }
}
