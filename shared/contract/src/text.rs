//! Text for people, shared by the command line and chat messages.

/// For people to read: at most `max` characters, and a mark if there were more.
pub fn shortened(text: &str, max: usize) -> String {
    text.char_indices().nth(max).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
