//! Spreadsheets as a shop's staff save and open them. The command line and the API both come here, so that a file which
//! one of them takes is never refused by the other.
//!
//! A file is read whole before anything is done with it. What is plainly no record, such as a total, is left out and
//! named. What could be read in two ways is refused.

mod columns;
mod delimited;
mod error;
mod export;
mod header;
mod numbers;
mod row;
mod sellers;
mod sheet;
mod weights;
mod workbook;

pub use delimited::decode;
pub use error::BadFile;
pub use export::{Export, ExportError, ExportLayout, Rows};
pub use sellers::read_sellers;
pub use sheet::MAX_FILE_BYTES;
pub use weights::read_weights;
