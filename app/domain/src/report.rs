//! Tables and charts as plain data, so that a page, a terminal and a download show the same figures.

use crate::stats::interval::Interval;

/// Stands for a figure that does not exist yet.
pub const NO_VALUE: &str = "–";

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub title: String,
    pub notes: Vec<String>,
    /// This is the grid that people read.
    pub shown: Grid,
    /// This is the grid for CSV, with one value in each cell, where `shown` has more.
    pub data: Option<Grid>,
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub headings: Vec<String>,
    /// This many columns, from the first on, hold text. The rest hold figures.
    pub text_columns: usize,
    pub rows: Vec<Vec<Figure>>,
}

impl Grid {
    /// Makes a grid from the headings of its `text` columns, those of its `figures`, and its rows.
    pub fn new(
        text: &[&str],
        figures: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Figure>>,
    ) -> Self {
        let headings = text.iter().map(|&heading| heading.to_owned());
        Self {
            headings: headings
                .chain(figures.into_iter().map(Into::into))
                .collect(),
            text_columns: text.len(),
            rows: rows.into_iter().collect(),
        }
    }
}

/// One cell of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    pub value: Option<String>,
    /// These stand under the value or in brackets after it, as an interval does.
    pub details: Vec<String>,
    /// This is present if the value is a condition's display name.
    pub condition: Option<ConditionMark>,
}

/// What a cell that names a condition holds beside its display name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConditionMark {
    /// CSV files have this name, so that they join the exports.
    pub name: String,
    /// Its place among the conditions gives its colour.
    pub series: usize,
}

impl Figure {
    pub fn of(value: impl ToString) -> Self {
        Self::maybe(Some(value))
    }

    /// Makes a figure that shows [`NO_VALUE`] if there is no value.
    pub fn maybe(value: Option<impl ToString>) -> Self {
        Self {
            value: value.map(|value| value.to_string()),
            ..Self::default()
        }
    }

    /// Makes a figure from a number, rounded to this many decimals.
    pub fn real(value: Option<f64>, decimals: usize) -> Self {
        Self::maybe(value.map(|value| format!("{value:.decimals$}")))
    }

    /// Adds a detail, if there is one.
    pub fn with(mut self, detail: impl Into<Option<String>>) -> Self {
        self.details.extend(detail.into());
        self
    }

    pub fn text(&self) -> &str {
        self.value.as_deref().unwrap_or(NO_VALUE)
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.details.as_slice() {
            [] => f.write_str(self.text()),
            details => write!(f, "{} ({})", self.text(), details.join("; ")),
        }
    }
}

/// Panels of horizontal bars on one scale.
#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// This says what the bars and marks stand for.
    pub legend: String,
    pub panels: Vec<Panel>,
}

impl Chart {
    /// Has each bar open the address that `link` gives for its label.
    pub fn linked(mut self, link: impl Fn(&str) -> String) -> Self {
        for bar in self.panels.iter_mut().flat_map(|panel| &mut panel.bars) {
            bar.link = Some(link(&bar.label));
        }
        self
    }
}

#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, Default)]
pub struct Bar {
    pub label: String,
    /// Bars of one series share a colour.
    pub series: usize,
    pub value: Option<f64>,
    /// This is the value as it is written beside the bar.
    pub figure: Figure,
    pub whisker: Option<Interval>,
    /// This is a value from elsewhere, to compare with.
    pub mark: Option<f64>,
    /// The address that it opens, on a page.
    pub link: Option<String>,
}

/// Points and straight lines on two logarithmic axes.
#[derive(Clone, Debug)]
pub struct Scatter {
    pub title: String,
    /// This says what the marks and lines stand for.
    pub legend: String,
    pub x_label: String,
    pub y_label: String,
    /// These are the names of the groups, each of which has a colour.
    pub series: Vec<String>,
    pub dots: Vec<Dot>,
    pub lines: Vec<Trend>,
}

/// A place in a [`Scatter`]. Both numbers are above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug)]
pub struct Dot {
    pub label: String,
    pub point: Point,
    pub series: Option<usize>,
    pub is_filled: bool,
}

#[derive(Clone, Debug)]
pub struct Trend {
    pub from: Point,
    pub to: Point,
    pub series: Option<usize>,
    pub is_dashed: bool,
}
