//! Takes participants' ids, their own links and a study's codes out of text that people typed.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use itertools::Itertools;
use tacit_matcher::{composed, is_unspaced};

use crate::collect::likeness::is_mashed;
use crate::id::AuthorId;
use crate::participant::ParticipantId;
use crate::prolific::ProlificId;
use crate::recruitment::Recruitment;
use crate::study::lexicon::{Finder, Lexicon};

/// Stands for a model's prompt or reply about a caption that held an id.
pub const IN_PLACE_OF_QUOTATION: &str = "[removed, since it quoted an id]";

/// The groups of hex digits in the secret of a worker's own link.
const SECRET_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
/// That secret and a Prolific id both have at least this many hex digits in a row.
const SHORTEST_HEX_RUN: usize = SECRET_GROUPS[4];

#[derive(Clone, Copy, Debug)]
enum Secret {
    Id,
    /// An id such as `rose`, which is an ordinary word in anyone else's text.
    WordLikeId(AuthorId),
    /// A whole name of several words, which counts in anyone's text if it has a capital.
    FullName,
    /// One word of a name. It counts only in its owner's text and with a capital, since Will may write “will”.
    PartOfName(AuthorId),
    Code,
    /// A code of letters that could be spoken, which is taken for an ordinary word unless it is in capitals.
    WordLikeCode,
}

impl Secret {
    fn placeholder(self) -> &'static str {
        match self {
            Self::Id | Self::WordLikeId(_) | Self::FullName | Self::PartOfName(_) => "[id]",
            Self::Code | Self::WordLikeCode => "[code]",
        }
    }
}

/// Tells whether something seems to have been taken out of the text.
pub fn has_placeholder(text: &str) -> bool {
    [Secret::Id, Secret::Code]
        .iter()
        .any(|secret| text.contains(secret.placeholder()))
}

/// Tells whether an imported caption holds its worker's name. One plain word does not count, since tables call their authors “human” too.
pub fn is_signed(caption: &str, name: &str) -> bool {
    let folded = |text: &str| composed(text).chars().map(fold).collect::<String>();
    (is_unlike_any_word(name) || name.contains(' ')) && folded(caption).contains(&folded(name))
}

pub struct Redactor {
    /// What each folded spelling is. Two people's ids may differ in letter case alone.
    secrets: HashMap<Vec<char>, Vec<Secret>>,
    lengths: BTreeSet<usize>,
    openings: Openings,
    finder: Finder,
}

impl Redactor {
    /// Prolific's ids need not be among `ids`, since they are known by their shape.
    pub fn new(
        ids: impl IntoIterator<Item = (AuthorId, ParticipantId)>,
        recruitment: Recruitment,
        codes: &[String],
        lexicon: &Lexicon,
    ) -> Self {
        let empty = Self {
            secrets: HashMap::new(),
            lengths: BTreeSet::new(),
            openings: Openings::of([].iter()),
            finder: lexicon.finder(),
        };
        empty.with(ids, recruitment, codes, lexicon)
    }

    /// Adds a study's ids and codes. The `lexicon` is still that of the study whose texts are redacted.
    #[must_use]
    pub fn with(
        self,
        ids: impl IntoIterator<Item = (AuthorId, ParticipantId)>,
        recruitment: Recruitment,
        codes: &[String],
        lexicon: &Lexicon,
    ) -> Self {
        let mut secrets = self.secrets;
        let mut add = |spelling: &str, secret: Option<Secret>| {
            if let Some(secret) = secret {
                let folded = spelling.chars().map(fold).collect();
                secrets.entry(folded).or_default().push(secret);
            }
        };
        for (author, id) in ids {
            let id = id.as_str();
            if recruitment == Recruitment::Invited && !is_unlike_any_word(id) {
                for (spelling, secret) in spellings_of_name(id, author, lexicon) {
                    add(spelling, Some(secret));
                }
                continue;
            }
            add(id, kind_of_id(id, author, lexicon));
            // Someone who pastes the link that they came by pastes their id as a link spells it.
            let in_link: String = url::form_urlencoded::byte_serialize(id.as_bytes()).collect();
            for spelling in [in_link.replace('+', "%20"), in_link] {
                add(&spelling, spelling.contains('%').then_some(Secret::Id));
            }
        }
        for code in codes {
            add(code, kind_of_code(code));
        }
        Self {
            lengths: secrets.keys().map(Vec::len).collect(),
            openings: Openings::of(secrets.keys()),
            secrets,
            finder: self.finder,
        }
    }

    /// Redacts text that `author` wrote, or that is about their work.
    pub fn text(&self, text: &str, author: Option<AuthorId>) -> String {
        if self.may_hold_secret(text) {
            self.replaced(text, author, Secret::placeholder)
        } else {
            text.to_owned()
        }
    }

    /// Rules most texts out in one pass, which the search itself takes many times as long to do.
    fn may_hold_secret(&self, text: &str) -> bool {
        let mut previous = ' ';
        let mut hex_run = 0;
        for c in composed(text).chars().map(fold) {
            hex_run = if c.is_ascii_hexdigit() {
                hex_run + 1
            } else {
                0
            };
            if hex_run == SHORTEST_HEX_RUN || self.openings.contains(previous, c) {
                return true;
            }
            previous = c;
        }
        false
    }

    /// Does as [`Self::text`], and keeps the caption's hits and occurrences as they were counted.
    /// A keyword that went with an id, as the 7 of `P-7` does, is added in brackets.
    pub fn caption(&self, text: &str, author: AuthorId) -> String {
        let mut redacted = self.text(text, Some(author));
        if redacted == text {
            return redacted;
        }
        let keywords = |text: &str| BTreeSet::from_iter(self.finder.keywords(text).concat());
        let counted = keywords(text);
        let by_type = self.finder.matches(text);
        let repeats = |text: &str, type_index: usize| self.finder.matches(text)[type_index].repeats;
        let has_more_repeats =
            (0..by_type.len()).any(|index| repeats(&redacted, index) > by_type[index].repeats);
        if has_more_repeats || !keywords(&redacted).is_subset(&counted) {
            // Underscores are no keyword, and do not make one of the letters beside them.
            redacted = self.replaced(text, Some(author), |_| "___");
        }
        for lost in counted.difference(&keywords(&redacted)) {
            redacted.extend([" [", lost, "]"]);
        }
        for (index, matches) in by_type.iter().enumerate() {
            for _ in repeats(&redacted, index)..matches.repeats {
                redacted.extend([" [", &matches.keywords[0], "]"]);
            }
        }
        redacted
    }

    /// Redacts `author`'s edit of the text `shown`. A word that they were shown stays, even if it is also their name.
    pub fn edit(&self, shown: &str, edited: &str, author: AuthorId) -> String {
        let [shown, chars] = [shown, edited].map(|text| composed(text).chars().collect_vec());
        let given = self.find_spellings(&shown, Some(author));
        let mut found = self.find_spellings(&chars, Some(author));
        found.retain(|(range, secret)| {
            let is_word = matches!(secret, Secret::WordLikeId(_) | Secret::PartOfName(_));
            !is_word
                || given
                    .iter()
                    .all(|(there, _)| shown[there.clone()] != chars[range.clone()])
        });
        found.extend(find_long_hex(&chars).map(|range| (range, Secret::Id)));
        if found.is_empty() {
            return edited.to_owned();
        }
        splice(&chars, found, Secret::placeholder)
    }

    /// Takes only the codes out of a researcher's text, whose links must stay whole.
    pub fn without_codes(&self, text: &str) -> String {
        let chars = text.chars().collect_vec();
        let mut found = self.find_spellings(&chars, None);
        found.retain(|(_, secret)| matches!(secret, Secret::Code | Secret::WordLikeCode));
        splice(&chars, found, Secret::placeholder)
    }

    fn replaced(
        &self,
        text: &str,
        author: Option<AuthorId>,
        placeholder: fn(Secret) -> &'static str,
    ) -> String {
        let chars = composed(text).chars().collect_vec();
        let mut found = self.find_spellings(&chars, author);
        found.extend(find_long_hex(&chars).map(|range| (range, Secret::Id)));
        if found.is_empty() {
            return text.to_owned();
        }
        splice(&chars, found, placeholder)
    }

    /// Finds the longest secret that starts at each place, where it is not part of a longer word.
    fn find_spellings(&self, text: &[char], author: Option<AuthorId>) -> Vec<Found> {
        let folded = text.iter().copied().map(fold).collect_vec();
        let is_edge = |at: usize| {
            at == 0
                || at == folded.len()
                || at < folded.len() && !are_in_one_word(folded[at - 1], folded[at])
        };
        let may_divide =
            |at: usize| is_edge(at) || at < text.len() && is_seam(text[at - 1], text[at]);
        let secret_in = |range: Range<usize>| {
            let applies = |secret: &&Secret| match secret {
                Secret::Id | Secret::Code => true,
                _ if !is_edge(range.start) || !is_edge(range.end) => false,
                Secret::WordLikeId(owner) => author == Some(*owner),
                Secret::FullName => !text[range.start].is_lowercase(),
                Secret::PartOfName(owner) => {
                    author == Some(*owner) && !text[range.start].is_lowercase()
                }
                Secret::WordLikeCode => !text[range.clone()].iter().any(|c| c.is_lowercase()),
            };
            let known = self.secrets.get(&folded[range.clone()])?;
            let secret = *known.iter().find(applies)?;
            Some((range, secret))
        };
        let longest_at = |start: usize| {
            let ends = self.lengths.iter().rev().map(|length| start + length);
            ends.filter(|&end| may_divide(end))
                .find_map(|end| secret_in(start..end))
        };
        let starts = (0..folded.len()).filter(|&start| may_divide(start));
        starts.filter_map(longest_at).collect()
    }
}

/// The pairs of characters that secrets begin with. Characters with the same low seven bits pass
/// for each other.
struct Openings(Box<[u128; 128]>);

impl Openings {
    fn of<'a>(spellings: impl Iterator<Item = &'a Vec<char>>) -> Self {
        let mut followers = Box::new([0; 128]);
        for spelling in spellings {
            match *spelling.as_slice() {
                [] => {}
                // Whatever comes before it, it may be the secret.
                [only] => followers
                    .iter_mut()
                    .for_each(|bits| *bits |= 1 << Self::slot(only)),
                [first, second, ..] => followers[Self::slot(first)] |= 1 << Self::slot(second),
            }
        }
        Self(followers)
    }

    fn contains(&self, first: char, second: char) -> bool {
        self.0[Self::slot(first)] >> Self::slot(second) & 1 == 1
    }

    fn slot(c: char) -> usize {
        c as usize % 128
    }
}

type Found = (Range<usize>, Secret);

fn kind_of_id(id: &str, author: AuthorId, lexicon: &Lexicon) -> Option<Secret> {
    if is_unlike_any_word(id) {
        return Some(Secret::Id);
    }
    // A blank in “2 dogs” would give the id away, and the brackets after a caption would spell it.
    let is_common = id.len() < 3 || is_keyword(id, lexicon);
    (!is_common).then_some(Secret::WordLikeId(author))
}

fn is_keyword(word: &str, lexicon: &Lexicon) -> bool {
    let lower = word.to_lowercase();
    (lexicon.types.iter()).any(|known| known.keywords.contains(&lower))
}

/// Lists the ways in which an invited person's name may be written.
fn spellings_of_name<'a>(
    name: &'a str,
    author: AuthorId,
    lexicon: &Lexicon,
) -> Vec<(&'a str, Secret)> {
    let words = name
        .split(|c: char| c.is_whitespace() || c.is_ascii_punctuation())
        .filter(|word| !word.is_empty())
        .collect_vec();
    let is_distinct = |word: &&&str| {
        word.chars().filter(|c| c.is_alphabetic()).count() > 1 && !is_keyword(word, lexicon)
    };
    let mut spellings = (words.iter().filter(is_distinct))
        .map(|&word| (word, Secret::PartOfName(author)))
        .collect_vec();
    if words.len() > 1 {
        spellings.extend([(name, Secret::FullName), (name, Secret::WordLikeId(author))]);
    } else if spellings.is_empty() {
        spellings.extend(kind_of_id(name, author, lexicon).map(|secret| (name, secret)));
    }
    spellings
}

/// Anyone can make a panel id up, so one such as `the table.` or `1990s` must not blank out other
/// people's words.
fn is_unlike_any_word(id: &str) -> bool {
    let bare = id.trim_matches(|c: char| !c.is_alphanumeric());
    let unit = bare.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = bare.len() - unit.len();
    let is_quantity = match unit {
        "" => bare.ends_with("00"),
        _ => (1..=4).contains(&digits) && unit.len() <= 2,
    };
    bare.chars().count() >= 5
        && bare.contains(|c: char| c.is_ascii_digit() || "@_.+".contains(c))
        && !bare.contains(char::is_whitespace)
        && !is_quantity
}

fn kind_of_code(code: &str) -> Option<Secret> {
    let is_random = code.len() >= 6 && is_mashed(&code.to_lowercase());
    if !code.contains(|c: char| c.is_ascii_digit()) && !code.contains('_') && !is_random {
        return (code.len() > 1).then_some(Secret::WordLikeCode);
    }
    let is_count = code.len() < 4 && code.bytes().all(|byte| byte.is_ascii_digit());
    (!is_count).then_some(Secret::Code)
}

/// Evens out letter case, and the wide letters that East Asian keyboards type.
fn fold(c: char) -> char {
    let narrow = match c {
        '\0'..='\x7f' => return c.to_ascii_lowercase(),
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        _ => c,
    };
    narrow.to_lowercase().next().unwrap_or(narrow)
}

/// A change of script ends a word too, since Korean and Arabic join particles to a Latin name.
fn are_in_one_word(before: char, after: char) -> bool {
    let is_spaced_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_latin = |c: char| matches!(c, '0'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}');
    is_spaced_letter(before) && is_spaced_letter(after) && is_latin(before) == is_latin(after)
}

/// Tells where a label may end and an id begin within one word, as in `ID48213` or `myC1A2B3`.
fn is_seam(before: char, after: char) -> bool {
    before.is_numeric() != after.is_numeric() || before.is_lowercase() && after.is_uppercase()
}

/// Finds what is shaped like anyone's Prolific id, or like the secret in a worker's own link.
fn find_long_hex(text: &[char]) -> impl Iterator<Item = Range<usize>> {
    let is_hex = |c: &char| fold(*c).is_ascii_hexdigit();
    let mut runs = Vec::new();
    let mut start = 0;
    for run in text.chunk_by(|a, b| is_hex(a) == is_hex(b)) {
        runs.extend(is_hex(&run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    let is_secret = |groups: &&[Range<usize>]| {
        let mut pairs = groups.iter().tuple_windows();
        pairs.all(|(a, b)| text[a.end..b.start] == ['-'])
            && (groups.iter().zip(SECRET_GROUPS)).all(|(group, length)| group.len() >= length)
    };
    let secrets = runs.windows(SECRET_GROUPS.len()).filter(is_secret);
    let secrets = secrets
        .map(|groups| groups[0].start..groups[groups.len() - 1].end)
        .collect_vec();
    runs.retain(|run| {
        run.len() >= ProlificId::LENGTH && text[run.clone()].iter().any(|c| c.is_numeric())
    });
    runs.into_iter().chain(secrets)
}

/// Puts one placeholder in place of each secret, or of several that overlap.
fn splice(text: &[char], mut found: Vec<Found>, placeholder: fn(Secret) -> &'static str) -> String {
    found.sort_by_key(|(range, _)| range.start);
    let mut spliced = String::new();
    let mut done = 0;
    for (range, secret) in found {
        if range.start >= done {
            spliced.extend(&text[done..range.start]);
            spliced.push_str(placeholder(secret));
        }
        done = done.max(range.end);
    }
    spliced.extend(&text[done..]);
    spliced
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    const PROLIFIC: &str = "5f3e2d1c0b0a998877665544";

    /// The first id is that of author 1, and so on.
    fn redactor(ids: &[&str], codes: &[&str], lexicon: &Lexicon) -> Redactor {
        let ids = ids.iter().zip(1..);
        let codes = codes.iter().map(ToString::to_string).collect_vec();
        let ids = ids.map(|(id, author)| (AuthorId(author), id.parse().unwrap()));
        Redactor::new(ids, Recruitment::Panel, &codes, lexicon)
    }

    #[test]
    fn an_invited_name_goes_where_it_is_a_name_and_stays_where_it_is_a_word() {
        let names = ["Will", "Ann Lee", "Li", "Tester 2"].into_iter().zip(1..);
        let names = names.map(|(name, author)| (AuthorId(author), name.parse().unwrap()));
        let redactor = Redactor::new(names, Recruitment::Invited, &[], &Lexicon::paper());
        for (author, text, expected) in [
            (1, "He will throw it. Will", "He will throw it. [id]"),
            (1, "Ann Lee and Ann", "[id] and Ann"),
            (2, "in the lee. Thanks, Ann", "in the lee. Thanks, [id]"),
            (2, "by ann lee", "by [id]"),
            (3, "Light, by Li", "Light, by [id]"),
            (4, "2 dogs", "2 dogs"),
        ] {
            assert_eq!(redactor.text(text, Some(AuthorId(author))), expected);
        }
    }

    #[test]
    fn an_edit_loses_only_the_names_that_its_editor_added() {
        let names = [(AuthorId(1), "Rose Lee".parse().unwrap())];
        let redactor = Redactor::new(names, Recruitment::Invited, &[], &Lexicon::paper());
        assert_eq!(
            redactor.edit("A hat and a Rose", "A cap and a Rose. Lee", AuthorId(1)),
            "A cap and a Rose. [id]"
        );
    }

    #[test]
    fn an_id_that_may_be_a_word_goes_only_from_its_owners_text() {
        let ids = [
            "rose", "Zoë Li", "4821", "12", "under", "S1234567", "a@b.org",
        ];
        let redactor = redactor(&ids, &[], &Lexicon::paper());
        for (author, text, expected) in [
            (1, "Rose, roses, 4821", "[id], roses, 4821"),
            (2, "by zoe\u{308} li, a rose", "by [id], a rose"),
            (3, "番号は４８２１です", "番号は[id]です"),
            (4, "12 bees, bus S12345678", "12 bees, bus S12345678"),
            (5, "under a tree", "under a tree"),
            (5, "s1234567입니다 (a@b.org).", "[id]입니다 ([id])."),
        ] {
            assert_eq!(redactor.text(text, Some(AuthorId(author))), expected);
        }
    }

    #[test]
    fn an_id_or_a_code_goes_from_a_link_and_from_behind_a_label() {
        let redactor = redactor(
            &["jane.doe@uni.edu", "48213"],
            &["JA1234"],
            &Lexicon::paper(),
        );
        assert_eq!(
            redactor.text(
                "/s/a?id=jane.doe%40uni.edu, ID48213, codeJA1234, 482130",
                None
            ),
            "/s/a?id=[id], ID[id], code[code], 482130"
        );
    }

    #[test]
    fn a_made_up_id_takes_no_words_from_other_people() {
        let ids = ["the table.", "table.", "2 dogs", "1990s", "10000", "48213"];
        let redactor = redactor(&ids, &["CXKJHTRB", "FINISHED"], &Lexicon::paper());
        let kept = "2 dogs, finished, and 10000 coins of the 1990s on the table.";
        assert_eq!(
            redactor.text(&format!("{kept} 48213 cxkjhtrb"), Some(AuthorId(9))),
            format!("{kept} [id] [code]")
        );
    }

    #[test]
    fn a_code_goes_in_any_case_unless_it_is_a_word_a_count_or_part_of_one() {
        let redactor = redactor(&[], &["C1A2", "done", "12", "A"], &Lexicon::paper());
        assert_eq!(
            redactor.without_codes("A é c1a2, C1A2 XC1A2, 12 all done: DONE"),
            "A é [code], [code] XC1A2, 12 all done: [code]"
        );
    }

    #[test]
    fn links_and_anyones_prolific_ids_go_and_words_and_numbers_stay() {
        let redactor = redactor(&[], &[], &Lexicon::paper());
        let kept = "a faded café, 1-2-3-4-5-6-7-8-9-10-11-12-13-14-15-16-17-18";
        let text = format!(
            "{kept} /w/896cd364-1111-4222-8333-0123456789ab é{PROLIFIC}{}, face-{PROLIFIC}9.",
            PROLIFIC.to_uppercase()
        );
        let expected = format!("{kept} /w/[id] é[id], face-[id].");
        assert_eq!(redactor.text(&text, None), expected);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_quick_pass_rules_out_no_text_that_the_search_would_change(
            text in "(BOB_smith|ｃ１a2b3|Zoe\u{308} li|李|abcdefab-cdef-abcd-efab-cdefabcdefab|5f3e2d1c0b0a|dog|[ ,é]){0,4}",
            author in 1..4_i64,
        ) {
            let redactor = redactor(&["bob_smith", "Zoë Li", "李"], &["C1A2B3"], &Lexicon::paper());
            let author = Some(AuthorId(author));
            let searched = redactor.replaced(&text, author, Secret::placeholder);
            prop_assert_eq!(redactor.text(&text, author), searched);
        }

        #[test]
        fn a_caption_loses_its_secrets_and_keeps_its_hits(
            text in "(bob_smith|P-7|c1a2b3|5f3e2d1c0b0a998877665544|under|two|code|猫|[ ,_\n-]){0,12}",
        ) {
            let mut lexicon = Lexicon::paper();
            lexicon.types[0].keywords.push("code".into());
            let finder = lexicon.finder();
            let redactor = redactor(&["P-7", "bob_smith"], &["C1A2B3"], &lexicon);
            let redacted = redactor.caption(&text, AuthorId(1));
            prop_assert_eq!(finder.matches(&redacted), finder.matches(&text));
            prop_assert!(!redacted.contains(PROLIFIC));
            for word in redacted.split([' ', ',', '\n', '猫']) {
                prop_assert!(!["bob_smith", "P-7", "c1a2b3"].contains(&word), "{}", redacted);
            }
        }
    }
}
