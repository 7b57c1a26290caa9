//! Any text as LaTeX that `pdflatex` compiles, and in which every character shows.

use std::borrow::Cow;

use tacit_domain::words::composed;

/// Writes its first argument where the engine and the font have that character, and otherwise its second.
const CHAR_OR: &str =
    r"\providecommand{\charor}[2]{\ifdefined\Umathcode\iffontchar\font`#1 #1\else#2\fi\else#2\fi}";

/// A word may break after every so many characters once it is longer than [`LONGEST_WORD`].
const BREAK_EVERY: usize = 6;
const LONGEST_WORD: usize = 24;
/// TeX stops at a line of 200,000 bytes.
const LONGEST_LINE: usize = 5_000;

/// Escapes text. A file that holds it must go through [`source_file`].
pub fn as_latex(text: &str) -> String {
    let mut latex = String::new();
    let mut word_length = 0;
    for character in composed(text).chars() {
        word_length = if character.is_whitespace() {
            0
        } else {
            word_length + 1
        };
        if word_length > LONGEST_WORD && word_length % BREAK_EVERY == 0 {
            latex.push_str(r"\hspace{0pt}");
        }
        let escaped = escaped(character);
        // Two of these in a row would be joined into a dash or a quotation mark.
        let is_joined = |marks: &[char]| latex.ends_with(marks) && escaped.starts_with(marks);
        if is_joined(&['-']) || is_joined(&[',']) || is_joined(&['\'', '’']) {
            latex.push_str("{}");
        }
        latex.push_str(&escaped);
    }
    latex
}

fn escaped(character: char) -> Cow<'static, str> {
    let command = match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => return format!("\\{character}").into(),
        // At the start of a row, these would be read as options of the line break before it.
        '[' | '*' => return format!("{{{character}}}").into(),
        '<' | '>' | '|' => return format!("${character}$").into(),
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '`' => r"\textasciigrave{}",
        '–' => "--",
        '≈' => r"$\approx$",
        '×' => r"$\times$",
        '±' => r"$\pm$",
        '−' => "$-$",
        '≤' => r"$\leq$",
        '≥' => r"$\geq$",
        '\r' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => " ",
        _ if is_in_t1_fonts(character) => return character.to_string().into(),
        _ => return with_stand_in(character).into(),
    };
    command.into()
}

/// Tells whether LaTeX itself knows the character, in its T1 encoding.
fn is_in_t1_fonts(character: char) -> bool {
    matches!(character, '\t' | '\n' | ' '..='~' | '\u{a0}'..='ž' | 'Ș'..='ț')
        && !"ĦħĸĿŀŉŦŧ".contains(character)
        || "—‘’‚“”„†‡•…‰‹›€№™←↑→↓".contains(character)
}

fn with_stand_in(character: char) -> String {
    let number = format!(r"{{[}}U+{:04X}{{]}}\hspace{{0pt}}", u32::from(character));
    if character.is_control() {
        return number;
    }
    format!(
        r"\charor{{{character}}}{{{}}}",
        likeness(character).unwrap_or(&number)
    )
}

/// Returns what looks like the character, and needs no package.
fn likeness(character: char) -> Option<&'static str> {
    Some(match character {
        '✓' | '✔' | '√' => r"$\surd$",
        '✗' | '✘' | '✕' | '✖' => r"$\times$",
        'ħ' => r"$\hbar$",
        'ŀ' => r"l\textperiodcentered{}",
        'Ŀ' => r"L\textperiodcentered{}",
        '‐' | '‑' => "-{}",
        '≠' => r"$\neq$",
        '↔' => r"$\leftrightarrow$",
        '⇒' => r"$\Rightarrow$",
        '∞' => r"$\infty$",
        'α' => r"$\alpha$",
        'β' => r"$\beta$",
        'κ' => r"$\kappa$",
        'μ' => r"$\mu$",
        _ => return None,
    })
}

/// Tells whether `pdflatex` shows the character as its number in Unicode, such as `[U+7B80]`.
pub fn is_shown_as_number(character: char) -> bool {
    escaped(character).contains("U+")
}

/// Returns about how many letters wide the text is under `pdflatex`.
pub fn width(text: &str) -> usize {
    let of_character = |character| if is_shown_as_number(character) { 10 } else { 1 };
    text.chars().map(of_character).sum()
}

/// Completes a file, so that it compiles wherever it is included.
pub fn source_file(latex: &str) -> String {
    let body = with_short_lines(latex);
    if body.contains(r"\charor") {
        format!("{CHAR_OR}\n{body}")
    } else {
        body
    }
}

/// Breaks very long lines at a space, or before a command.
pub fn with_short_lines(latex: &str) -> String {
    let mut broken = String::new();
    let mut line_start = 0;
    for character in latex.chars() {
        let is_too_long = broken.len() - line_start > LONGEST_LINE;
        if is_too_long && matches!(character, ' ' | '\\') && !broken.ends_with('\\') {
            broken.push_str(if character == ' ' { " %\n" } else { "%\n" });
            line_start = broken.len();
        }
        broken.push(character);
        if character == '\n' {
            line_start = broken.len();
        }
    }
    broken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_latex_lacks_gets_a_stand_in_and_none_is_joined_to_another() {
        assert_eq!(as_latex("e\u{301} ħ"), r"é \charor{ħ}{$\hbar$}");
        assert_eq!(as_latex("简"), r"\charor{简}{{[}U+7B80{]}\hspace{0pt}}");
        assert_eq!(as_latex("\u{7f}"), r"{[}U+007F{]}\hspace{0pt}");
        assert_eq!(as_latex("--a,, 1–2"), "-{}-a,{}, 1--2");
        assert!(source_file(&as_latex("✓")).starts_with(CHAR_OR));
    }
}
