//! The row of units that loggers write under their header.

use anyhow::{Result, ensure};

/// Columns, and the ways to write the one unit that they may have.
const UNITS: [(&[&str], &[&str]); 4] = [
    (&["t"], &["s", "sec", "secs", "second", "seconds"]),
    (&["px", "py", "pz"], &["m", "metre", "metres", "meter", "meters"]),
    (&["vx", "vy", "vz"], &["m/s", "m/sec", "mps", "m s-1", "m s^-1"]),
    (&["wx", "wy", "wz"], &["rad/s", "rad/sec", "1/s", "rad s-1", "rad s^-1"]),
];

/// Whether `cells` have no digit for the time or the position, and so are no sample.
pub fn are_named(header: &[String], cells: &[String]) -> bool {
    let is_needed = |name: &str| UNITS[..2].iter().any(|(columns, _)| columns.contains(&name));
    let mut needed = header.iter().zip(cells).filter(|(name, _)| is_needed(name));
    needed.all(|(_, cell)| !cell.contains(|it: char| it.is_ascii_digit()))
}

/// Fails for a unit that would be read as another.
pub fn check(header: &[String], cells: &[String]) -> Result<()> {
    for (name, cell) in header.iter().zip(cells) {
        let unit = cell.trim_matches(['[', ']', '(', ')', ' ']);
        if let Some((_, known)) = UNITS.iter().find(|(columns, _)| columns.contains(&name.as_str()))
        {
            ensure!(
                unit.is_empty() || known.contains(&unit),
                "the unit of {name} is \"{unit}\". Convert the column to {}",
                known[0]
            );
        }
    }
    Ok(())
}
