//! The list of a backup's files with their SHA-256 sums, in the form that `sha256sum --check` reads.

use std::{
    collections::BTreeMap,
    fmt,
    io::{self, Read},
};

use sha2::{Digest, Sha256};

#[derive(Default, PartialEq, Eq)]
pub(crate) struct Checksums(BTreeMap<String, String>);

impl Checksums {
    pub(crate) fn add(&mut self, name: &str, mut content: impl Read) -> io::Result<()> {
        let (mut hasher, mut buffer) = (Sha256::new(), [0; 16 * 1024]);
        while let length @ 1.. = content.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
        self.0.insert(name.to_owned(), hex::encode(hasher.finalize()));
        Ok(())
    }

    pub(crate) fn parse(text: &str) -> Self {
        let lines = text.lines().filter_map(|line| line.split_once("  "));
        Self(lines.map(|(sum, name)| (name.to_owned(), sum.to_owned())).collect())
    }

    /// A file that the two lists do not agree on.
    pub(crate) fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        self.0.keys().chain(other.0.keys()).find(|&name| self.0.get(name) != other.0.get(name)).map(String::as_str)
    }
}

impl fmt::Display for Checksums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, sum)| writeln!(f, "{sum}  {name}"))
    }
}
