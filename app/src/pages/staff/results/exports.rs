//! A study's data, out and in.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::import::{ImportedCaptions, LabelImport};
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Slug;
use tacit_domain::results::export::{Format, IMAGEFOLDER_NOTE, Table};
use tacit_domain::study::Study;

use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, checkbox, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct Exports {
    pub study: Study,

    pub imported_captions: Vec<ImportedCaptions>,
    pub label_imports: Vec<LabelImport>,
    pub error: Option<String>,
}

impl Exports {
    pub fn page(self, frame: &Frame) -> Page {
        let task = self.study.settings.task;
        let tables = Table::VARIANTS
            .iter()
            .filter(|table| table.belongs_to(task))
            .filter(|table| match table {
                Table::Hits | Table::Labels => self.study.has_keywords,
                Table::Checks => frame.outline.has_checks,
                Table::Captions | Table::Answers | Table::Workers => true,
            });
        let body = view! {
            {refusal(self.error.clone())}
            <div class="grid">
                {tables.map(|&table| self.download(frame, table)).collect_view()}
                {task.makes_captions().then(|| self.release())}
            </div>
            {task.makes_captions().then(|| self.imports())}
        };
        frame
            .study_page(&self.study, Tab::Export, body)
            .with_staff_islands()
    }

    fn release(&self) -> AnyView {
        view! {
            <section class="card download">
                <h2>"A data set to publish"</h2>
                <p>
                    "Parquet files with the photos, splits and a datasheet, for Hugging Face. It can join several studies."
                </p>
                <a class="button" href=routes::RELEASE.path(&self.study.settings.slug)>
                    "Make a release"
                </a>
            </section>
        }
        .prerender()
    }

    fn imports(&self) -> AnyView {
        let slug = &self.study.settings.slug;
        let condition = Field::new("condition", "Condition of these captions")
            .id("import-condition".into())
            .hint("It is needed if the file has no such column.");
        let column = Field::new("column", "Column or path of the captions")
            .hint("Such as regions[].phrase. It is needed only if Tacit cannot tell.");
        let for_other_files = view! {
            <details>
                <summary>"If the file has other columns"</summary>
                {condition.text()}
                {column.text()}
            </details>
        };
        let captions = (
            table_field("captions")
                .hint("JSON and Parquet are read too.")
                .file(""),
            checkbox(
                "add_conditions",
                "Add conditions that the study lacks, without workers",
                false,
            ),
            checkbox(
                "replace",
                "It corrects an earlier file: replace the captions of the same photos and workers",
                false,
            ),
            for_other_files.prerender(),
            encoding_field("captions"),
        );
        view! {
            <h2>"Import"</h2>
            <div class="grid">
                <section class="card">
                    <h3>"Captions from elsewhere"</h3>
                    <p>
                        "Columns: condition, image, caption, and if you have it worker. They join the review and the results, marked as imported."
                    </p>
                    {upload_form(
                        routes::IMPORT.path(slug, Table::Captions),
                        "Import captions",
                        TABLE_FILE,
                        captions.prerender(),
                    )}
                    {self.caption_removal()}
                </section>
                {self
                    .study
                    .has_keywords
                    .then(|| {
                        view! {
                            <section class="card">
                                <h3>"Labels"</h3>
                                <p>
                                    "The hits file with its label column filled in: true, false or unsure. Rows left empty are skipped."
                                </p>
                                {label_import_form(routes::IMPORT.path(slug, Table::Labels))}
                                {label_removal_form(
                                    routes::REMOVE_IMPORTED.path(slug),
                                    slug,
                                    &self.label_imports,
                                )}
                            </section>
                        }
                    })}
            </div>
        }
        .prerender()
    }

    fn download(&self, frame: &Frame, table: Table) -> AnyView {
        let (title, about, all) = match table {
            Table::Captions => (
                "Captions",
                "The counted and imported captions. Workers appear under pseudonyms.",
                "Add surplus, excluded and unfinished captions",
            ),
            Table::Answers => (
                "Answers",
                "What each worker chose, and whether it is right. Workers appear under pseudonyms.",
                "Add the answers of finished work that does not count",
            ),
            Table::Checks => (
                "Checks",
                "Each person’s verdict on a caption, with every edited version.",
                "Add checks that do not count",
            ),
            Table::Workers => (
                "Workers",
                "The finished submissions, with time and pay. It holds any ids that workers came with, so keep it private.",
                "Add unfinished submissions",
            ),
            Table::Hits => (
                "Hits",
                "The keyword hits, in random order and without conditions, to label in a spreadsheet, from the top.",
                "Add those of surplus and excluded work",
            ),
            Table::Labels => (
                "Labels",
                "Each reviewer’s verdicts, with reasons and notes.",
                "Add earlier labels, and those on uncounted work",
            ),
        };
        let formats = Format::VARIANTS
            .iter()
            .filter(|format| format.suits(table))
            .filter(|&&format| format != Format::Recordings || self.study.has_speech)
            .map(|format| (format.to_string(), format.label().to_owned()));

        let field = |name: &'static str, label: &'static str| {
            Field::new(name, label).id(format!("{table}-{name}"))
        };
        view! {
            <form
                class="card download"
                action=routes::EXPORT.path(&self.study.settings.slug, table)
            >
                <h2>{title}</h2>
                <p>{about}</p>
                <div class="pair">
                    {field("format", "Format").select(formats)}
                    {field("condition", "Condition").select(frame.condition_options("all"))}
                </div>
                {(table == Table::Hits)
                    .then(|| checkbox("blind", "Leave the label column empty", true))}
                {(table == Table::Captions && self.study.has_keywords)
                    .then(|| [
                        checkbox("with_labels", "Add each type’s verdict", false),
                        checkbox(
                            "verified",
                            "Only captions whose hits were all judged true, and unchecked ones with no hit",
                            false,
                        ),
                    ])}
                {(table == Table::Captions && frame.outline.has_checks)
                    .then(|| checkbox(
                        "checked",
                        "Only right and edited captions, with their final text",
                        false,
                    ))}
                {checkbox("all", all, false)}
                {checkbox("raw", "Raw CSV, for programs: no guard against formulas", false)}
                {(table == Table::Captions)
                    .then(|| view! { <p class="hint imagefolder-note">{IMAGEFOLDER_NOTE}</p> })}
                <button class="primary">{format!("Download {table}")}</button>
            </form>
        }
        .prerender()
    }

    fn caption_removal(&self) -> Option<AnyView> {
        let options = self
            .imported_captions
            .iter()
            .map(|imported| (imported.condition.clone(), imported.to_string()));
        let field = Field::new("condition", "What to remove")
            .hint("This cannot be undone.")
            .select(options);
        let slug = &self.study.settings.slug;
        (!self.imported_captions.is_empty())
            .then(|| removal_form(routes::REMOVE_IMPORTED.path(slug), slug, "captions", field))
    }
}

/// Renders the form that takes an import of labels back, if the study or the audit has any.
pub(in crate::pages::staff) fn label_removal_form(
    action: String,
    name: &Slug,
    imports: &[LabelImport],
) -> Option<AnyView> {
    let options = imports
        .iter()
        .map(|import| (import.id.to_string(), import.to_string()));
    let field = Field::new("label_import", "Import to take back")
        .hint("The labels that it replaced stand again.")
        .select(options);
    (!imports.is_empty()).then(|| removal_form(action, name, "labels", field))
}

fn removal_form(action: String, name: &Slug, what: &str, choice: AnyView) -> AnyView {
    let confirm = Field::confirmation("confirm", name.as_str()).id(format!("confirm-{what}"));
    view! {
        <details>
            <summary>{format!("Remove imported {what}")}</summary>
            <form method="post" action=action>
                {choice}
                {confirm.text()}
                <button class="bad">"Remove"</button>
            </form>
        </details>
    }
    .prerender()
}

fn table_field(name: &'static str) -> Field {
    Field::new(name, "CSV or Excel file").required()
}

/// Renders the form that uploads labels, for a study's hits or an audit's sample.
pub(in crate::pages::staff) fn label_import_form(action: String) -> AnyView {
    let fields = (
        table_field("labels").file(".csv,.tsv,.txt,.xlsx"),
        Field::new("reviewer", "Reviewer")
            .hint("Whose labels these are. It is needed unless every row names its reviewer.")
            .text(),
        encoding_field("labels"),
    );
    upload_form(action, "Import labels", TABLE_FILE, fields.prerender())
}
