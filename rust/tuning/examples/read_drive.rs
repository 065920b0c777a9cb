//! Prints a recorded drive as the tuner reads it, one row for each tick.

use anyhow::Context;

fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of a CSV file")?;
    for row in vehicle_replica_tuning::drive::load(path.as_ref())? {
        println!("{}", row.map(|value| format!("{:.3}", value + 0.0)).join(","));
    }
    Ok(())
}
