//! The files of a report that people read: the methods, the tables, the figures, and a document
//! that holds them together.

use std::io;

use itertools::Itertools;
use strum::VariantArray;
use tacit_domain::drawing::bars::Layout;
use tacit_domain::report::Chart;
use tacit_domain::results::Results;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::methods::Methods;
use tacit_domain::results::tables::TableName;
use tacit_domain::words::as_markdown;

use super::methods;
use super::pdf::{self, PdfFigure};
use crate::formats::results::report::{self, Style, as_latex};

#[derive(Default)]
pub struct Manuscript {
    pub files: Vec<ManuscriptFile>,
    pub warnings: Vec<String>,
}

pub struct ManuscriptFile {
    pub path: String,
    pub content: Vec<u8>,
}

impl Manuscript {
    pub fn new(methods: &Methods<'_>) -> io::Result<Self> {
        let results = methods.results;
        let mut manuscript = Self::default();
        let sections = methods.sections();
        manuscript.add("methods.md", methods::markdown(&sections));
        manuscript.add("methods.tex", methods::latex(&sections));
        let tables = manuscript.add_tables(results)?;
        manuscript.add_figures(results)?;
        manuscript.add("report.tex", document(results, &tables));
        manuscript.warn_of_scripts();
        manuscript.add("README.md", readme(methods, &manuscript.warnings));
        Ok(manuscript)
    }

    fn add(&mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.files.push(ManuscriptFile {
            path: path.into(),
            content: content.into(),
        });
    }

    /// Adds the tables, and returns their names.
    fn add_tables(&mut self, results: &Results) -> io::Result<Vec<TableName>> {
        let files = table_files(results)?;
        let names = files.iter().map(|file| file.table).dedup().collect();
        for file in files {
            self.add(file.path(), file.content);
        }
        Ok(names)
    }

    fn add_figures(&mut self, results: &Results) -> io::Result<()> {
        let mut miswritten = Vec::new();
        for FigureFile { path, figure } in figure_files(results)? {
            miswritten.extend(figure.miswritten);
            self.add(path, figure.bytes);
        }
        if let Some(example) = miswritten.first() {
            self.warnings.push(format!("The PDF figures cannot show some names, such as “{example}”. Give conditions display names in Latin, Greek or Cyrillic letters, or use the charts as SVG."));
        }
        Ok(())
    }

    fn warn_of_scripts(&mut self) {
        let is_known =
            |character: &char| *character < '\u{180}' || "“”„‘’‚—…€•™".contains(*character);
        let sources = self.files.iter().filter(|file| {
            file.path
                .rsplit_once('.')
                .is_some_and(|(_, extension)| extension == "tex")
        });
        let text: String = sources
            .map(|file| String::from_utf8_lossy(&file.content))
            .collect();
        let unknown = text
            .chars()
            .filter(|character| !is_known(character))
            .unique()
            .take(10)
            .join(" ");
        if !unknown.is_empty() {
            self.warnings.push(format!("The LaTeX has characters that pdflatex may not know, such as {unknown}. If it fails, compile with xelatex, and name a font that has them in report.tex."));
        }
    }
}

/// One table in one style.
pub struct TableFile {
    pub table: TableName,
    pub style: Style,
    pub content: String,
}

impl TableFile {
    pub fn path(&self) -> String {
        format!("tables/{}.{}", self.table, <&str>::from(self.style))
    }
}

/// Writes the tables that have rows.
pub fn table_files(results: &Results) -> io::Result<Vec<TableFile>> {
    let mut files = Vec::new();
    for &name in TableName::VARIANTS {
        let table = results.table(name);
        // The paper's figures are in the main table, where they were asked for.
        let is_wanted = match name {
            TableName::Paper => false,
            TableName::Workers => results.has_submissions(),
            _ => true,
        };
        if !is_wanted || table.shown.rows.is_empty() {
            continue;
        }
        for style in [Style::Csv, Style::Md, Style::Tex] {
            files.push(TableFile {
                table: name,
                style,
                content: report::write(&table, style)?,
            });
        }
    }
    Ok(files)
}

pub struct FigureFile {
    pub path: String,
    pub figure: PdfFigure,
}

/// Draws the main chart, and the others that have bars.
pub fn figure_files(results: &Results) -> io::Result<Vec<FigureFile>> {
    let has_bars = |chart: &Chart| {
        let mut bars = chart.panels.iter().flat_map(|panel| &panel.bars);
        bars.any(|bar| bar.value.is_some())
    };
    let mut files = Vec::new();
    for &name in ChartName::VARIANTS {
        let chart = results.chart(name);
        if name == ChartName::TrueOccurrence || has_bars(&chart) {
            files.push(FigureFile {
                path: format!("figures/{name}.pdf"),
                figure: pdf::write(&Layout::COLUMN.draw(&chart))?,
            });
        }
    }
    Ok(files)
}

/// Returns the paragraph that opens the README and the document's results.
pub fn finding(results: &Results) -> String {
    let paragraph = format!("{} {}", results.finding(), results.reliability());
    paragraph.trim_end().to_owned()
}

fn document(results: &Results, tables: &[TableName]) -> String {
    let title = as_latex(&results.title);
    let finding = as_latex(&finding(results));
    let legend = as_latex(&results.chart(ChartName::TrueOccurrence).legend);
    // The keywords would overrun a page.
    let further = tables
        .iter()
        .filter(|name| !matches!(name, TableName::TrueOccurrence | TableName::Keywords));
    let further = further
        .map(|name| format!("\\input{{tables/{name}}}\n"))
        .join("");
    format!(
        r"% Compile this with: pdflatex report.tex
\documentclass[twocolumn]{{article}}
\usepackage[margin=2.3cm]{{geometry}}
\usepackage{{booktabs,graphicx,iftex}}
\ifPDFTeX
  \usepackage[T1]{{fontenc}}
  \IfFileExists{{lmodern.sty}}{{\usepackage{{lmodern}}}}{{}}
\else
  \usepackage{{fontspec}}
  % For another script, name a font that has it: \setmainfont{{Noto Serif CJK SC}}
\fi
\setlength{{\columnsep}}{{0.7cm}}
\setlength{{\belowcaptionskip}}{{0.2cm}}
\sloppy
\title{{{title}}}
\author{{}}
\date{{}}

\begin{{document}}
\maketitle

\input{{methods}}

\section{{Results}}

{finding}

\begin{{figure}}[htbp]
\centering
\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{{figures/true-occurrence}}
\caption{{True occurrence, \% of captions. {legend}}}
\end{{figure}}

\onecolumn
\input{{tables/true-occurrence}}
{further}\end{{document}}
"
    )
}

fn readme(methods: &Methods<'_>, warnings: &[String]) -> String {
    let results = methods.results;
    let title = as_markdown(&results.title);
    let finding = as_markdown(&finding(results));
    let version = methods.version;
    let has_lent_condition = results.own_conditions().count() < results.conditions.len();
    let lent = has_lent_condition.then_some("One condition in the tables is another study’s. Its data is not here, so `data/results.json` is computed without it, and may have other corrected p values for comparisons by photo.");
    let notes = lent
        .into_iter()
        .chain(warnings.iter().map(String::as_str))
        .map(|note| format!("\n{note}\n"))
        .join("");
    format!(
        "# {title}

{finding}

This report was made by Tacit {version}.

| path | what it holds |
| --- | --- |
| `methods.md`, `methods.tex` | the methods section. Square brackets mark what the authors have to add |
| `tables/`, `figures/` | the tables as CSV, Markdown and LaTeX, and the figures as PDF |
| `report.tex` | a document with the methods, the main figure and the tables |
| `data/` | the study file, the captions that were analysed, their hits and labels, the workers by pseudonym, the changes after the first caption, and the names of the photos |
| `SHA256SUMS` | the checksum of every other file |

```sh
pdflatex report.tex                  # writes report.pdf
sha256sum --check SHA256SUMS
tacit study load . --images PHOTOS   # computes the results again, and compares them
```
{notes}"
    )
}
