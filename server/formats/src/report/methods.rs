//! The methods section, as Markdown and as LaTeX.

use itertools::Itertools;
use pulldown_cmark::{Event, Tag, TagEnd};
use tacit_domain::results::methods::{Block, Section};
use tacit_domain::words::as_markdown;

use crate::latex::{as_latex, source_file};

pub fn markdown(sections: &[Section]) -> String {
    let prefixed = |prefix: &str, text: &str| {
        text.lines()
            .map(|line| format!("{prefix}{line}").trim_end().to_owned())
            .join("\n")
    };
    let mut parts = vec!["## Methods".to_owned()];
    for section in sections {
        parts.push(format!("### {}", section.title));
        parts.extend(section.blocks.iter().map(|block| match block {
            Block::Paragraph(text) => as_markdown(text),
            Block::Quotation(text) => prefixed("> ", text),
            Block::Prompt(text) => prefixed("    ", text),
        }));
    }
    parts.join("\n\n") + "\n"
}

pub fn latex(sections: &[Section]) -> String {
    let quoted = |content: String| {
        format!(
            "\\begin{{quote}}\\small\n{}\n\\end{{quote}}",
            content.trim()
        )
    };
    let mut parts = vec!["\\section{Methods}".to_owned()];
    for section in sections {
        parts.push(format!("\\subsection{{{}}}", section.title));
        parts.extend(section.blocks.iter().map(|block| match block {
            Block::Paragraph(text) => as_latex(text),
            Block::Quotation(text) => quoted(markdown_as_latex(text)),
            Block::Prompt(text) => quoted(format!(
                "\\ttfamily\\raggedright\n{}",
                text.lines().map(as_latex).join("\\par\n")
            )),
        }));
    }
    source_file(&(parts.join("\n\n") + "\n"))
}

/// Keeps paragraphs, list items, rows, links and emphasis. It uses no environment, since LaTeX limits their depth.
fn markdown_as_latex(markdown: &str) -> String {
    let mut latex = String::new();
    let mut link_target = String::new();
    let mut next_numbers: Vec<Option<u64>> = Vec::new();
    for event in tacit_domain::markdown::events(markdown) {
        let part = match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                as_latex(&text)
            }
            Event::Start(Tag::Strong | Tag::Heading { .. }) => "\\textbf{".into(),
            Event::Start(Tag::Emphasis) => "\\emph{".into(),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => "}".into(),
            Event::End(TagEnd::Heading(_)) => "}\n\n".into(),
            Event::Start(Tag::List(first)) => {
                next_numbers.push(first);
                "\n\n".into()
            }
            Event::End(TagEnd::List(_)) => {
                next_numbers.pop();
                String::new()
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                link_target = as_latex(&dest_url);
                String::new()
            }
            Event::End(TagEnd::Link | TagEnd::Image) => format!(" ({link_target})"),
            Event::End(TagEnd::TableCell) => "\\qquad ".into(),
            Event::Start(Tag::Item) => {
                "\\leavevmode\\quad ".repeat(next_numbers.len().saturating_sub(1))
                    + &match next_numbers.last_mut() {
                        Some(Some(number)) => {
                            format!("{}.~", std::mem::replace(number, *number + 1))
                        }
                        _ => "\\textbullet~".into(),
                    }
            }
            Event::End(
                TagEnd::TableHead
                | TagEnd::TableRow
                | TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock,
            ) => "\n\n".into(),
            Event::Rule => "\n\n\\noindent\\hrulefill\n\n".into(),
            Event::SoftBreak | Event::HardBreak => "\n".into(),
            _ => String::new(),
        };
        latex.push_str(&part);
    }
    latex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_keep_their_lists_and_cannot_run_a_command() {
        let latex = markdown_as_latex("Be **exact**: \\input{x} 5%\n\n3. one\n4. two\n\n- $a_b$");
        let lines = latex.lines().filter(|line| !line.is_empty()).collect_vec();
        assert_eq!(
            lines,
            [
                r"Be \textbf{exact}: \textbackslash{}input\{x\} 5\%",
                "3.~one",
                "4.~two",
                r"\textbullet~\$a\_b\$"
            ]
        );
    }
}
