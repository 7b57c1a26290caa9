//! Data tables.

use leptos::prelude::*;

use super::html::Prerender;

#[derive(Clone, Debug)]
pub struct Column {
    heading: String,
    class: Option<&'static str>,
}

impl Column {
    pub fn text(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            class: None,
        }
    }

    pub fn number(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            class: Some("number"),
        }
    }
}

/// Makes one row's cells from anything that can be shown.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::components::html::Prerender::prerender($cell)),*] };
}
pub(crate) use cells;

/// Renders a table whose first cell heads each row. On a narrow screen it scrolls sideways.
pub fn table(
    label: impl Into<String>,
    columns: impl Into<Vec<Column>>,
    rows: impl IntoIterator<Item = Vec<AnyView>>,
) -> AnyView {
    render_table(label.into(), columns.into(), rows.into_iter().collect())
}

/// This is apart from [`table`] so that it is compiled once, and not again for each caller.
fn render_table(label: String, columns: Vec<Column>, rows: Vec<Vec<AnyView>>) -> AnyView {
    let row = |cells: Vec<AnyView>| {
        let mut cells = cells.into_iter().zip(&columns);
        let head = cells.next().map(|(cell, column)| {
            view! {
                <th scope="row" class=column.class>
                    {cell}
                </th>
            }
        });
        let rest = cells.map(|(cell, column)| view! { <td class=column.class>{cell}</td> });
        view! { <tr>{head}{rest.collect_view()}</tr> }
    };
    let rows = rows.into_iter().map(row).collect_view();
    let heading = |column: Column| {
        view! {
            <th scope="col" class=column.class>
                {column.heading}
            </th>
        }
    };
    view! {
        <div class="table" role="region" aria-label=label tabindex="0">
            <table>
                <thead>
                    <tr>{columns.into_iter().map(heading).collect_view()}</tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .prerender()
}
