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
use tacit_domain::results::texts::ObjectResults;
use tacit_domain::words::as_markdown;

use super::methods;
use super::pdf::{self, PdfFigure};
use crate::latex::{self, as_latex};
use crate::results::report::{self, Style};

/// In points. It leaves room on the page for the finding and the caption.
const TALLEST_FIGURE: f64 = 440.0;
const IN_DOCUMENT: [ChartName; 3] = [
    ChartName::TrueOccurrence,
    ChartName::Omissions,
    ChartName::OmissionsByModel,
];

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
        let main_figure = manuscript.add_figures(results)?;
        manuscript.add("report.tex", document(results, &main_figure, &tables));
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

    /// Adds the figures, and returns the paths of those that the document shows.
    fn add_figures(&mut self, results: &Results) -> io::Result<Vec<String>> {
        let mut in_document = Vec::new();
        let mut miswritten = Vec::new();
        for FigureFile {
            path,
            figure,
            is_in_document,
        } in figure_files(results)?
        {
            in_document.extend(is_in_document.then(|| path.clone()));
            miswritten.extend(figure.miswritten);
            self.add(path, figure.bytes);
        }
        if let Some(example) = miswritten.first() {
            self.warnings.push(format!("The PDF figures cannot show some names, such as “{example}”. Give conditions display names in Latin, Greek or Cyrillic letters, or use the charts as SVG."));
        }
        Ok(in_document)
    }

    fn warn_of_scripts(&mut self) {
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
            .unique()
            .filter(|&character| latex::is_shown_as_number(character))
            .take(10)
            .join(" ");
        if !unknown.is_empty() {
            self.warnings.push(format!("pdflatex lacks some characters, such as {unknown}, and shows their numbers in Unicode in their place. To see them, compile with xelatex, and name a font that has them in report.tex."));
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
    pub is_in_document: bool,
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
                is_in_document: false,
            });
        }
    }
    for name in IN_DOCUMENT {
        let chart = results.chart(name);
        if name != ChartName::TrueOccurrence && !has_bars(&chart) {
            continue;
        }
        for (number, part) in (1..).zip(Layout::PAGE.draw_in_parts(&chart, TALLEST_FIGURE)) {
            files.push(FigureFile {
                path: format!("figures/{name}-wide-{number}.pdf"),
                figure: pdf::write(&part)?,
                is_in_document: true,
            });
        }
    }
    Ok(files)
}

/// Returns the paragraph that opens the README and the document's results.
pub fn finding(results: &Results) -> String {
    let paragraph = format!("{} {}", results.finding(), results.reliability());
    [paragraph.trim_end().to_owned()]
        .into_iter()
        .chain(results.tag_finding())
        .join(" ")
}

pub fn finding_as_latex(results: &Results) -> String {
    latex::with_short_lines(&as_latex(&finding(results)))
}

/// Returns the `figure` environments of those of the `paths` that are this chart's parts.
fn figure_parts(results: &Results, name: ChartName, title: &str, paths: &[String]) -> Vec<String> {
    let legend = as_latex(&results.chart(name).legend);
    let own = paths
        .iter()
        .filter(|path| path.starts_with(&format!("figures/{name}-wide-")));
    let environment = |(index, path)| {
        let caption = match index {
            0 => format!(r"\caption{{{title}, \% of captions. {legend}}}"),
            _ => format!(r"\addtocounter{{figure}}{{-1}}\caption{{{title}, continued.}}"),
        };
        format!(
            "\\begin{{figure}}\n\\centering\n\\includegraphics[width=\\linewidth]{{{path}}}\n{caption}\n\\end{{figure}}\n"
        )
    };
    own.enumerate().map(environment).collect()
}

fn document(results: &Results, figure_paths: &[String], tables: &[TableName]) -> String {
    let title = as_latex(&results.title);
    let finding = finding_as_latex(results);
    let mut figures = figure_parts(
        results,
        ChartName::TrueOccurrence,
        "True occurrence",
        figure_paths,
    )
    .into_iter();
    let first_figure = figures.next().unwrap_or_default();
    let other_figures = figures.join("");
    let of_source = |source: &ObjectResults| {
        let name = if source.is_by_model() {
            ChartName::OmissionsByModel
        } else {
            ChartName::Omissions
        };
        let sentences = [results.omissions_finding(source)]
            .into_iter()
            .chain(results.omissions_and_length(source))
            .join(" ");
        format!(
            "\n{}\n\n{}",
            latex::with_short_lines(&as_latex(&sentences)),
            figure_parts(results, name, "Objects that are named", figure_paths).join("")
        )
    };
    let objects = results.objects.iter().map(of_source).join("");
    // Those by keyword and by category would run to many pages.
    let further = tables.iter().filter(|name| {
        !matches!(
            name,
            TableName::TrueOccurrence | TableName::Keywords | TableName::OmissionsByCategory
        )
    });
    let further = further
        .map(|name| format!("\\input{{tables/{name}}}\n"))
        .join("");
    latex::source_file(&format!(
        r"% Compile this with: pdflatex report.tex
\documentclass{{article}}
\usepackage[margin=2.3cm]{{geometry}}
\usepackage{{booktabs,float,graphicx,iftex,multicol}}
\ifPDFTeX
  \usepackage[T1]{{fontenc}}
  \IfFileExists{{lmodern.sty}}{{\usepackage{{lmodern}}}}{{}}
\else
  \usepackage{{fontspec}}
  % For another script, name a font that has it: \setmainfont{{Noto Serif CJK SC}}
\fi
\setlength{{\columnsep}}{{0.7cm}}
\setlength{{\belowcaptionskip}}{{0.2cm}}
\floatplacement{{figure}}{{H}}
\floatplacement{{table}}{{H}}
\raggedbottom
\sloppy
\title{{{title}}}
\author{{}}
\date{{}}

\begin{{document}}
\maketitle

% Balancing columns that nearly fill a page would make them overrun it.
\begin{{multicols*}}{{2}}
\input{{methods}}
\end{{multicols*}}

% The finding and the figure stay on one page.
\noindent\begin{{minipage}}{{\linewidth}}
\section{{Results}}

{finding}

{first_figure}\end{{minipage}}

{other_figures}\input{{tables/true-occurrence}}
{objects}{further}\end{{document}}
"
    ))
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
| `data/` | the study file, the captions that were analysed, their hits and labels, the workers by pseudonym, the changes after the first caption, the names of the photos, and any objects and plan |
| `SHA256SUMS` | the checksum of every other file |

```sh
pdflatex report.tex                  # writes report.pdf
sha256sum --check SHA256SUMS
tacit study load . --images PHOTOS   # computes the results again, and compares them
```
{notes}"
    )
}
