//! A table as LaTeX. One that would overrun a page is cut into parts, each of which repeats the names.

use std::ops::Range;

use itertools::Itertools;
use tacit_domain::report::{Figure, Grid, Table};

use crate::latex::{as_latex, source_file, width};

/// In letters. A part this wide is shrunk by about a fifth to fit the page.
const WIDEST_PART: usize = 140;
/// In lines, which leaves room on the page for a long caption.
const TALLEST_PART: usize = 42;
/// In letters. A longer text takes several lines.
const WIDEST_CELL: usize = 28;
/// In letters. Longer notes follow the table, where a page can break them.
const LONGEST_CAPTION: usize = 1_500;

pub(super) fn write(
    Table {
        title,
        notes,
        shown,
        ..
    }: &Table,
) -> String {
    let notes = notes.join(" ");
    let (in_caption, after) = if width(&notes) <= LONGEST_CAPTION {
        (notes.as_str(), String::new())
    } else {
        ("", format!("\n{}\n", as_latex(&notes)))
    };
    let parts = column_groups(shown)
        .into_iter()
        .cartesian_product(row_groups(shown));
    let mut parts = parts.enumerate().map(|(index, (columns, rows))| {
        let caption = match index {
            0 => format!(
                r"\caption{{{}}}",
                as_latex(format!("{title}. {in_caption}").trim_end())
            ),
            _ => format!(
                r"\addtocounter{{table}}{{-1}}\caption{{{}, continued.}}",
                as_latex(title)
            ),
        };
        part(shown, &columns, rows, &caption)
    });
    source_file(&format!(
        "% Needs \\usepackage{{booktabs,graphicx}} and, with pdflatex, \\usepackage[T1]{{fontenc}}.\n{}{after}",
        parts.join("")
    ))
}

fn part(grid: &Grid, columns: &[usize], rows: Range<usize>, caption: &str) -> String {
    let alignment = |&column: &usize| if column < grid.text_columns { 'l' } else { 'r' };
    let alignments: String = columns.iter().map(alignment).collect();
    let headings = columns
        .iter()
        .map(|&column| wrapped(&grid.headings[column], 'b'))
        .join(" & ");
    let line = |row: &Vec<Figure>| {
        let cells = columns.iter().filter_map(|&column| row.get(column));
        cells.map(cell).join(" & ") + " \\\\\n"
    };
    let rows = grid.rows[rows].iter().map(line).join("");
    format!(
        r"\begin{{table}}
\centering\small\setlength{{\tabcolsep}}{{4pt}}
{caption}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{alignments}}}
\toprule
{headings} \\
\midrule
{rows}\bottomrule
\end{{tabular}}}}
\end{{table}}
"
    )
}

fn cell(figure: &Figure) -> String {
    let value = wrapped(figure.text(), 't');
    if figure.details.is_empty() {
        return value;
    }
    let details = figure.details.iter();
    let below = details
        .map(|detail| format!(r"\\ \scriptsize {}", as_latex(detail)))
        .join("");
    format!(r"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value}{below}\end{{tabular}}")
}

/// Puts a long text in a box, whose top (`t`) or bottom (`b`) line is level with its neighbours.
fn wrapped(text: &str, level: char) -> String {
    let latex = as_latex(text);
    if width(text) <= WIDEST_CELL {
        return latex;
    }
    format!(r"\parbox[{level}]{{15em}}{{\raggedright {latex}\strut}}")
}

/// Lists the columns of each part: the names, and an equal share of the figures.
fn column_groups(grid: &Grid) -> Vec<Vec<usize>> {
    let column_width = |column: usize| {
        let figures = grid.rows.iter().filter_map(|row| row.get(column));
        let cells = figures.flat_map(|figure| {
            let details = figure.details.iter().map(|detail| width(detail) * 4 / 5);
            details.chain([width(figure.text())])
        });
        cells
            .fold(width(&grid.headings[column]), usize::max)
            .min(WIDEST_CELL)
            + 2
    };
    let names = 0..grid.text_columns;
    let figures = (grid.text_columns..grid.headings.len()).collect_vec();
    if figures.is_empty() {
        return vec![names.collect()];
    }
    let room = WIDEST_PART.saturating_sub(names.clone().map(column_width).sum());
    let needed: usize = figures.iter().copied().map(column_width).sum();
    let parts = needed.div_ceil(room.max(WIDEST_CELL));
    let shares = figures.chunks(figures.len().div_ceil(parts));
    shares
        .map(|share| names.clone().chain(share.iter().copied()).collect())
        .collect()
}

fn row_groups(grid: &Grid) -> Vec<Range<usize>> {
    let lines = |figure: &Figure| width(figure.text()).div_ceil(WIDEST_CELL) + figure.details.len();
    let mut groups = Vec::new();
    let (mut start, mut height) = (0, 0);
    for (index, row) in grid.rows.iter().enumerate() {
        let of_row = row.iter().map(lines).fold(1, usize::max);
        if height + of_row > TALLEST_PART && index > start {
            groups.push(start..index);
            (start, height) = (index, 0);
        }
        height += of_row;
    }
    groups.push(start..grid.rows.len());
    groups
}
