//! Text files, in the encodings that editors and spreadsheets save.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// The text of the file at `path`, unless it is larger than `max_megabytes`.
pub fn read(path: &Path, max_megabytes: u64) -> Result<String> {
    let (file, max_bytes) = (std::fs::File::open(path)?, max_megabytes << 20);
    let too_large = format!("it is larger than {max_megabytes} MB. Cut it shorter");
    ensure!(file.metadata()?.len() <= max_bytes, too_large);
    // A pipe has no length to ask for.
    let mut file = file.take(max_bytes + 1);
    let mut bytes = Vec::new();
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(&mut file)
        .read_to_end(&mut bytes)?;
    ensure!(file.limit() > 0, too_large);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
