//! Takes words out of a product's name, such as the seller's own, and tidies what they leave behind.

use std::cmp::Reverse;

use crate::composed;

const BRACKETS: [(char, char); 6] = [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>'), ('【', '】'), ('「', '」')];
const SEPARATORS: [char; 7] = [' ', '-', '_', '|', '/', ':', '·'];

/// A name that would be left empty stays as it is.
pub(super) fn without_words(name: &str, words: &[String]) -> String {
    let mut words: Vec<_> = words.iter().map(|word| composed(word.trim()).to_ascii_lowercase()).collect();
    // Otherwise `샘플` would leave the `샵` of `샘플샵` behind.
    words.sort_by_key(|word| Reverse(word.len()));
    let whole = composed(name);
    let rest = words.iter().fold(whole.to_string(), |rest, word| without_word(&rest, word));
    if rest == *whole {
        return name.to_owned();
    }
    let mut rest = single_spaced(&rest);
    for (open, close) in BRACKETS {
        rest = rest.replace(&format!("{open}{close}"), " ").replace(&format!("{open} {close}"), " ");
    }
    let rest = single_spaced(rest.trim_matches(SEPARATORS));
    if rest.is_empty() { name.to_owned() } else { rest }
}

/// A Latin word counts only where it stands alone, so that `ace` stays in `Versace`. Korean names run words together.
fn without_word(name: &str, word: &str) -> String {
    let is_latin = |letter: char| letter.is_ascii_alphanumeric() || ('À'..='ɏ').contains(&letter);
    let (mut kept, mut next) = (String::new(), 0);
    for (start, _) in name.to_ascii_lowercase().match_indices(word) {
        let end = start + word.len();
        let is_part_of_a_word = (word.starts_with(is_latin) && name[..start].ends_with(is_latin))
            || (word.ends_with(is_latin) && name[end..].starts_with(is_latin));
        if !is_part_of_a_word {
            kept.push_str(&name[next..start]);
            next = end;
        }
    }
    kept + &name[next..]
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
