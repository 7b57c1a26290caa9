//! Reads a study file, and names the line and key of every mistake in it.

use std::ops::Range;

use tacit_domain::limit::STUDY_FILE;
use tacit_domain::parse::{self, Invalid};
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::study::plan::Plan;
use tacit_domain::study::survey::{Survey, SurveyQuestion};
use tacit_domain::study::{
    ConditionKey, ConditionSpec, Key, Kind, MAX_CONDITIONS, Mistake, Replacements, Setting,
    Settings, StudySpec,
};
use tacit_domain::tasks::Task;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text::Decoding;

pub(super) const CONDITIONS: &str = "conditions";
pub(super) const KEYWORDS: &str = "keywords";
pub(super) const PLAN: &str = "plan";
pub(super) const SURVEY: &str = "survey";
pub(super) const TEXT: &str = "text";
pub(super) const TYPES: &str = "types";

/// A file with more mistakes than this is not read to its end.
const MAX_COMPLAINTS: usize = 50;

#[derive(Debug)]
pub struct StudyFile {
    pub spec: StudySpec,
    lines: Vec<(Setting, usize)>,
}

impl StudyFile {
    /// Names the keys that the file gives in vain, since its task or its way of recruiting has no use for them.
    pub fn unused_keys_warning(&self) -> Option<String> {
        let Settings {
            task, recruitment, ..
        } = self.spec.settings;
        let sentence = |cause: String, is_used: &dyn Fn(Setting) -> bool| {
            let unused = self.lines.iter().filter(|(key, _)| !is_used(*key));
            let names: Vec<_> = unused.map(|(key, _)| key.name()).collect();
            (!names.is_empty()).then(|| {
                format!(
                    "With {cause}, these keys are left out: {}.",
                    names.join(", ")
                )
            })
        };
        let sentences = [
            sentence(format!("task = \"{task}\""), &|key| key.belongs_to(task)),
            sentence(format!("recruitment = \"{recruitment}\""), &|key| {
                key.applies_to(recruitment)
            }),
        ];
        (sentences.into_iter().flatten()).reduce(|first, second| format!("{first} {second}"))
    }

    /// Places mistakes that only show against what is stored, such as an unknown image set.
    pub fn locate(&self, mistakes: &[Mistake<Setting>]) -> Invalid {
        let lines = mistakes
            .iter()
            .map(|mistake| describe(mistake, line_of(&self.lines, mistake.key)));
        Invalid(lines.collect::<Vec<_>>().join("\n"))
    }
}

pub fn read(bytes: &[u8]) -> Result<StudyFile, Invalid> {
    read_with(bytes, &Decoding::default())
}

/// Does as [`read`], with a decoding that the caller chooses and can ask afterwards.
pub fn read_with(bytes: &[u8], decoding: &Decoding) -> Result<StudyFile, Invalid> {
    if bytes.len() as u64 > STUDY_FILE.bytes() {
        return Err(Invalid(format!("a study file is at most {STUDY_FILE}")));
    }
    let text = decoding.lines(bytes)?;
    let mut reader = Reader::new(&text);
    let document = DeTable::parse(&text)
        .map_err(|error| reader.syntax_error(&error))?
        .into_inner();

    let section = reader.section(
        &document,
        &[CONDITIONS, KEYWORDS, PLAN, SURVEY, TEXT, TYPES],
    );
    let settings = reader.check(Settings::read(&section.values), &section, None);
    let task = settings.as_ref().map(|settings| settings.task);
    let conditions = reader.conditions(&document, task.unwrap_or_default());
    let lexicon = if reader.wants_keywords(&document) {
        reader.lexicon(&document)
    } else {
        Lexicon::none()
    };
    let replacements = reader.replacements(&document);
    let survey = reader.survey(&document);
    let plan = reader.plan(&document);
    match settings {
        Some(settings) if reader.complaints.is_empty() => Ok(StudyFile {
            spec: StudySpec {
                settings: Settings {
                    replacements,
                    survey,
                    plan,
                    ..settings
                },
                conditions,
                lexicon,
            },
            lines: section.lines,
        }),
        _ => Err(reader.into_error()),
    }
}

/// Reads only the `[[types]]`, so the rest of a study need not be there.
pub fn lexicon(text: &str) -> Result<Lexicon, Invalid> {
    let mut reader = Reader::new(text);
    let document = DeTable::parse(text)
        .map_err(|error| reader.syntax_error(&error))?
        .into_inner();
    if reader.tables(&document, TYPES).is_empty() {
        return Err(Invalid(format!("it has no [[{TYPES}]]")));
    }
    let lexicon = reader.lexicon(&document);
    if reader.complaints.is_empty() {
        Ok(lexicon)
    } else {
        Err(reader.into_error())
    }
}

/// The keys of one table, with their values as text and their lines.
struct Section<K> {
    values: Vec<(K, String)>,
    lines: Vec<(K, usize)>,
}

struct Reader<'a> {
    text: &'a str,
    /// The offset of each line break.
    line_ends: Vec<usize>,
    complaints: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            complaints: Vec::new(),
        }
    }

    fn has_enough_complaints(&self) -> bool {
        self.complaints.len() > MAX_COMPLAINTS
    }

    fn into_error(mut self) -> Invalid {
        if self.has_enough_complaints() {
            self.complaints.truncate(MAX_COMPLAINTS);
            self.complaints.push("and more".into());
        }
        Invalid(self.complaints.join("\n"))
    }

    fn conditions(&mut self, document: &DeTable<'_>, task: Task) -> Vec<ConditionSpec> {
        let mut conditions: Vec<ConditionSpec> = Vec::new();
        let tables = self.tables(document, CONDITIONS);
        if let Some((_, line)) = tables.get(MAX_CONDITIONS) {
            self.complaints.push(format!(
                "line {line}: a study has at most {MAX_CONDITIONS} conditions"
            ));
            return conditions;
        }
        for (table, line) in tables {
            let section = self.section(table, &[]);
            let read = ConditionSpec::read(&section.values).and_then(|condition| {
                if conditions
                    .iter()
                    .any(|other| other.has_name(&condition.name))
                {
                    let problem = Invalid("another condition has this name".into());
                    return Err(vec![Mistake {
                        key: ConditionKey::Name,
                        problem,
                    }]);
                }
                Ok(condition)
            });
            conditions.extend(self.check(read, &section, Some(line)));
        }
        if conditions.is_empty() {
            conditions.extend(ConditionSpec::usual_for(task));
        }
        if conditions.is_empty() && self.complaints.is_empty() {
            self.complaints.push(format!(
                "{CONDITIONS}: a study needs at least one [[{CONDITIONS}]]"
            ));
        }
        conditions
    }

    fn survey(&mut self, document: &DeTable<'_>) -> Survey {
        let mut survey = Survey::default();
        // One question too many is enough for the survey to be refused.
        let tables = self.tables(document, SURVEY).into_iter();
        for (table, line) in tables.take(Survey::MAX_QUESTIONS + 1) {
            let section = self.section(table, &[]);
            let added = SurveyQuestion::read(&section.values)
                .and_then(|question| survey.add(question).map_err(|mistake| vec![mistake]));
            self.check(added, &section, Some(line));
        }
        survey
    }

    fn plan(&mut self, document: &DeTable<'_>) -> Plan {
        let tables = self.tables(document, PLAN);
        if let Some((_, line)) = tables.get(1) {
            self.complaints
                .push(format!("line {line}: a study has one [{PLAN}]"));
        }
        let Some(&(table, line)) = tables.first() else {
            return Plan::default();
        };
        let section = self.section(table, &[]);
        self.check(Plan::read(&section.values), &section, Some(line))
            .unwrap_or_default()
    }

    fn replacements(&mut self, document: &DeTable<'_>) -> Replacements {
        let mut all = Section {
            values: Vec::new(),
            lines: Vec::new(),
        };
        for (table, _) in self.tables(document, TEXT) {
            let section = self.section(table, &[]);
            all.values.extend(section.values);
            all.lines.extend(section.lines);
        }
        self.check(Replacements::read(&all.values), &all, None)
            .unwrap_or_default()
    }

    /// Reads `keywords`, which is true unless it is given.
    fn wants_keywords(&mut self, document: &DeTable<'_>) -> bool {
        let mut entries = document.iter();
        let Some((key, value)) =
            entries.find(|(key, _)| key.get_ref().eq_ignore_ascii_case(KEYWORDS))
        else {
            return true;
        };
        let line = self.line(key.span());
        let problem = match parse::flag(&as_text(value.get_ref()).unwrap_or_default()) {
            Ok(false) if !self.tables(document, TYPES).is_empty() => {
                format!("this is false, and the file has [[{TYPES}]]; remove one or the other")
            }
            Ok(is_wanted) => return is_wanted,
            Err(_) => {
                format!("this is true or false here; the words themselves go under [[{TYPES}]]")
            }
        };
        self.complaints
            .push(format!("line {line}, {KEYWORDS}: {problem}"));
        true
    }

    fn lexicon(&mut self, document: &DeTable<'_>) -> Lexicon {
        let mut types = Vec::new();
        // One type too many is enough for the lexicon to be refused.
        for (table, line) in self
            .tables(document, TYPES)
            .into_iter()
            .take(Lexicon::MAX_TYPES + 1)
        {
            let section = self.section(table, &[]);
            types.extend(self.check(ReasoningType::read(&section.values), &section, Some(line)));
        }
        Lexicon::new(types).unwrap_or_else(|problem| {
            self.complaints.push(format!("{TYPES}: {problem}"));
            Lexicon::paper()
        })
    }

    /// Returns the tables under `name`, each with its first line.
    fn tables<'t, 'i>(
        &mut self,
        document: &'t DeTable<'i>,
        name: &str,
    ) -> Vec<(&'t DeTable<'i>, usize)> {
        let found = document
            .iter()
            .filter(|(key, _)| key.get_ref().eq_ignore_ascii_case(name));
        let items = found.flat_map(|(_, value)| {
            value
                .get_ref()
                .as_array()
                .map_or(std::slice::from_ref(value), |array| array)
        });
        let table = |item: &'t Spanned<DeValue<'i>>| {
            let table = item.get_ref().as_table();
            let line = self.line(item.span());
            if table.is_none() {
                self.complaints.push(if [PLAN, TEXT].contains(&name) {
                    format!("line {line}, {name}: write it as a [{name}] table")
                } else {
                    format!("line {line}, {name}: write each as a [[{name}]] table")
                });
            }
            Some((table?, line))
        };
        let mut tables: Vec<_> = items.filter_map(table).collect();
        tables.sort_by_key(|(_, line)| *line);
        tables
    }

    /// Reads a table's keys, but for the `nested` ones, which are read apart.
    fn section<K: Key>(&mut self, table: &DeTable<'_>, nested: &[&str]) -> Section<K> {
        let mut section = Section {
            values: Vec::new(),
            lines: Vec::new(),
        };
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        for (name, value) in entries {
            if self.has_enough_complaints() {
                break;
            }
            let line = self.line(name.span());
            let name = name.get_ref().to_lowercase();
            let key = K::named(&name);
            let takes_lines = key.is_some_and(|key| key.kind() == Kind::Lines);
            let read = if takes_lines { as_lines } else { as_text };
            let complaint = match (key, read(value.get_ref())) {
                (Some(key), _) if line_of(&section.lines, key).is_some() => {
                    format!("“{name}” is given twice")
                }
                (Some(key), Some(text)) => {
                    section.values.push((key, text));
                    section.lines.push((key, line));
                    continue;
                }
                (Some(_), None) if takes_lines => format!(
                    "“{name}” takes a list such as [\"Yes\", \"No\"], with one line of text in each entry"
                ),
                (Some(_), None) => format!("“{name}” takes text in quotes, or a number"),
                (None, _) if nested.contains(&name.as_str()) => continue,
                (None, _) if name == KEYWORDS || Setting::named(&name).is_some() => {
                    format!(
                        "“{name}” belongs above the first [[{CONDITIONS}]], [[{SURVEY}]] and [{TEXT}]"
                    )
                }
                (None, _) => {
                    let known = K::VARIANTS
                        .iter()
                        .map(|key| key.name())
                        .chain(nested.iter().copied());
                    parse::unknown(&name, "is not a known key", known).0
                }
            };
            self.complaints.push(format!("line {line}: {complaint}"));
        }
        section
    }

    /// Notes any mistakes with their lines. One about a key that was left out is put on `table_line`.
    fn check<T, K: Key>(
        &mut self,
        read: Result<T, Vec<Mistake<K>>>,
        section: &Section<K>,
        table_line: Option<usize>,
    ) -> Option<T> {
        let place = |mistake: Mistake<K>| {
            describe(
                &mistake,
                line_of(&section.lines, mistake.key).or(table_line),
            )
        };
        read.map_err(|mistakes| self.complaints.extend(mistakes.into_iter().map(place)))
            .ok()
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Invalid {
        let line = self.line(error.span().unwrap_or_default());
        let source = self.text.lines().nth(line - 1).unwrap_or_default().trim();
        let advice = match source {
            _ if source.contains(['“', '”']) => "; use straight quotes (\")",
            _ if source.contains('\u{a0}') => "; it has a no-break space, so type its spaces again",
            _ => "",
        };
        let problem = Invalid::value(
            source,
            format_args!("is not valid TOML: {}{advice}", error.message()),
        );
        Invalid(format!("line {line}: {problem}"))
    }

    fn line(&self, span: Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }
}

/// Numbers are taken as they were typed, so that an amount never passes through a float.
fn as_text(value: &DeValue<'_>) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => Some(number.to_string()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Array(items) => {
            let items: Option<Vec<_>> = items.iter().map(|item| as_text(item.get_ref())).collect();
            Some(items?.join(", "))
        }
        _ => None,
    }
}

/// Puts each entry of a list on a line of its own. An empty list would pass for one that is left out.
fn as_lines(value: &DeValue<'_>) -> Option<String> {
    let entries = value.as_array().filter(|entries| !entries.is_empty())?;
    let line = |entry: &Spanned<DeValue<'_>>| {
        let text = as_text(entry.get_ref()).filter(|_| !entry.get_ref().is_array())?;
        (text.trim().lines().count() == 1).then_some(text)
    };
    let lines: Option<Vec<_>> = entries.iter().map(line).collect();
    Some(lines?.join("\n"))
}

fn line_of<K: Key>(lines: &[(K, usize)], key: K) -> Option<usize> {
    lines
        .iter()
        .find(|(given, _)| *given == key)
        .map(|(_, line)| *line)
}

fn describe<K: Key>(mistake: &Mistake<K>, line: Option<usize>) -> String {
    let place = line
        .map(|line| format!("line {line}, "))
        .unwrap_or_default();
    format!("{place}{}: {}", mistake.key.name(), mistake.problem)
}
