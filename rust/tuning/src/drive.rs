//! Recorded drives in CSV, as people and spreadsheets save them.

mod number;
mod plausible;
mod units;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use vehicle_replica_core::glam::{DQuat, DVec3};
use vehicle_replica_core::model::{Motion, Pose, Twist};

use number::Marks;

/// Position, quaternion, velocity and angular velocity.
pub type Row = [f64; 13];

const POSE_COLUMNS: [&str; 8] = ["t", "px", "py", "pz", "qx", "qy", "qz", "qw"];
const TICK_RATE: f64 = 60.0;
/// Half is kept for the report, and the first second of each half is not measured.
const SECONDS: std::ops::RangeInclusive<f64> = 6.0..=3600.0;
const MAX_MEGABYTES: u64 = 256;

/// Reads the drive in the file at `path`, as one row for each tick.
pub fn load(path: &Path) -> Result<Vec<Row>> {
    load_as(path, &path.display().to_string())
}

/// Like [`load`], with errors that call the file `name`.
pub fn load_as(path: &Path, name: &str) -> Result<Vec<Row>> {
    let read = || parse(&crate::text::read(path, MAX_MEGABYTES)?);
    read().with_context(|| format!("cannot read the drive in {name}"))
}

/// Reads the text of a drive, as one row for each tick. Of several vehicles, it takes the first.
pub fn parse(text: &str) -> Result<Vec<Row>> {
    let (header, mut records) = b",;\t|".iter().find_map(|delimiter| split(text, *delimiter)).context(
        "no row names the columns t, px, py, pz, qx, qy, qz and qw. Add a header row with those names",
    )?;
    for name in header.iter().filter(|name| POSE_COLUMNS.contains(&name.as_str())) {
        ensure!(
            header.iter().filter(|other| *other == name).count() == 1,
            "two columns are called {name}. Remove one"
        );
    }
    for vector in [["vx", "vy", "vz"], ["wx", "wy", "wz"]] {
        let found = vector.iter().filter(|name| header.iter().any(|cell| cell == *name)).count();
        ensure!(
            found % 3 == 0,
            "one of the columns {} is missing. Give all three or none",
            vector.join(", ")
        );
    }
    if let Some((line, cells)) =
        records.first().filter(|(_, cells)| units::are_named(&header, cells))
    {
        units::check(&header, cells).with_context(|| format!("in row {line}"))?;
        records.remove(0);
    }
    let mut samples: Vec<Sample> = Vec::new();
    let cells = records.iter().flat_map(|(_, cells)| cells.iter().zip(&header));
    let marks = Marks::of(
        cells
            .filter(|(_, name)| POSE_COLUMNS.contains(&name.as_str()))
            .map(|(cell, _)| cell.as_str()),
    );
    let column = header.iter().position(|name| name == "vehicle");
    let vehicle = |cells: &[String]| cells.get(column?).filter(|cell| !cell.is_empty()).cloned();
    let first = records.iter().find_map(|(_, cells)| vehicle(cells));
    for (line, cells) in &records {
        ensure!(
            first.is_none() || vehicle(cells).is_some(),
            "in row {line}, vehicle is empty. Name the vehicle in every row"
        );
        if vehicle(cells) != first {
            continue;
        }
        let sample =
            Sample::read(*line, &header, cells, marks).with_context(|| format!("in row {line}"))?;
        if samples.last().is_some_and(|last| sample.time <= last.time) {
            bail!(
                "in row {line}, t is not later than in the row before. Sort the rows by time, and remove repeats"
            );
        }
        if let Some(last) = samples.last() {
            let derived = sample.pose.offset_from(&last.pose) / (sample.time - last.time);
            let velocity = Twist {
                linear: sample.velocity.unwrap_or(derived.linear),
                angular: sample.spin.unwrap_or(derived.angular),
            };
            ensure!(
                Motion { pose: sample.pose, velocity }.is_sane(),
                "in row {line}, the pose jumps by more than 2,000 m/s or 500 rad/s. Cut the drive there, or give velocities"
            );
        }
        samples.push(sample);
    }
    let seconds = samples.last().map_or(0.0, |last| last.time - samples[0].time);
    ensure!(
        SECONDS.contains(&seconds),
        "it lasts {seconds} s. Give between 6 s and an hour, with t in seconds"
    );
    plausible::check_holes(&samples)?;
    // The addon's own table, which has this column, may well be of a wall ride.
    if !header.iter().any(|name| name == "role") {
        plausible::check_up(&samples)?;
    }
    plausible::check_velocities(&samples)?;
    Ok(resample(&samples, seconds))
}

type Record = (u64, Vec<String>);

/// The header in lower case and the rows below it that hold anything, if `delimiter` gives a
/// header.
fn split(text: &str, delimiter: u8) -> Option<(Vec<String>, Vec<Record>)> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut records = reader.records().flatten().map(|record| -> Record {
        // A record's position is before the line breaks that lead up to it.
        let line = record.position().map_or(0, |start| {
            let rest = text.as_bytes().iter().skip(start.byte() as usize);
            let breaks = rest.take_while(|byte| b"\r\n".contains(byte));
            start.line() + breaks.filter(|byte| **byte == b'\n').count() as u64
        });
        (line, record.iter().map(|cell| cell.trim().trim_matches('"').to_lowercase()).collect())
    });
    let (_, header) = records
        .find(|(_, cells)| POSE_COLUMNS.iter().all(|name| cells.iter().any(|cell| cell == name)))?;
    let is_data = |cells: &Vec<String>| {
        cells.iter().any(|cell| !cell.is_empty()) && *cells != header && !cells[0].starts_with("# ")
    };
    let records = records.filter(|(_, cells)| is_data(cells)).collect();
    Some((header, records))
}

struct Sample {
    /// Its line in the file.
    row: u64,
    time: f64,
    pose: Pose,
    velocity: Option<DVec3>,
    spin: Option<DVec3>,
}

impl Sample {
    fn read(row: u64, header: &[String], cells: &[String], marks: Marks) -> Result<Self> {
        ensure!(
            cells.iter().skip(header.len()).all(String::is_empty),
            "there are more values than columns. With decimal commas, separate the values with semicolons"
        );
        let number = |name: &str| -> Result<Option<f64>> {
            let Some(column) = header.iter().position(|cell| cell == name) else { return Ok(None) };
            let cell = cells.get(column).map_or("", String::as_str);
            marks
                .read(cell)
                .map(Some)
                .with_context(|| format!("{name} is \"{cell}\". Write a plain number there"))
        };
        let vector = |prefix: char| -> Result<Option<DVec3>> {
            let [x, y, z] = ['x', 'y', 'z'].map(|axis| number(&format!("{prefix}{axis}")));
            Ok(x?.zip(y?).zip(z?).map(|((x, y), z)| DVec3::new(x, y, z)))
        };
        let rotation = DQuat::from_vec4(
            vector('q')?.unwrap_or_default().extend(number("qw")?.unwrap_or_default()),
        );
        ensure!(
            (rotation.length() - 1.0).abs() < 0.05,
            "qx, qy, qz and qw are no rotation. Give a unit quaternion"
        );
        let pose =
            Pose { position: vector('p')?.unwrap_or_default(), rotation: rotation.normalize() };
        let (velocity, spin) = (vector('v')?, vector('w')?);
        let twist =
            Twist { linear: velocity.unwrap_or_default(), angular: spin.unwrap_or_default() };
        ensure!(
            Motion { pose, velocity: twist }.is_sane(),
            "a value is beyond 1,000 km, 2,000 m/s or 500 rad/s. Use metres, seconds and radians"
        );
        Ok(Self { row, time: number("t")?.unwrap_or_default(), pose, velocity, spin })
    }
}

/// Velocities that the file lacks are taken from its poses.
fn resample(samples: &[Sample], seconds: f64) -> Vec<Row> {
    let ticks = (seconds * TICK_RATE).round() as usize;
    // Rounded times must not blur rows that are a tick apart already.
    let is_on_tick = |(tick, sample): (usize, &Sample)| {
        ((sample.time - samples[0].time) * TICK_RATE - tick as f64).abs() < 0.5
    };
    let row_a_tick = samples.len() == ticks + 1 && samples.iter().enumerate().all(is_on_tick);
    let time_of = |index: usize| {
        if row_a_tick { index as f64 / TICK_RATE } else { samples[index].time - samples[0].time }
    };
    let mut next = 1;
    (0..=ticks)
        .map(|tick| {
            let time = tick as f64 / TICK_RATE;
            while next + 1 < samples.len() && time_of(next) < time {
                next += 1;
            }
            let (earlier, later, span) =
                (&samples[next - 1], &samples[next], time_of(next) - time_of(next - 1));
            let share = (time - time_of(next - 1)) / span;
            let derived = later.pose.offset_from(&earlier.pose) / span;
            let between = |one: Option<DVec3>, two: Option<DVec3>| Some(one?.lerp(two?, share));
            let Pose { position: p, rotation: q } = earlier.pose.lerp(&later.pose, share);
            let v = between(earlier.velocity, later.velocity).unwrap_or(derived.linear);
            let w = between(earlier.spin, later.spin).unwrap_or(derived.angular);
            [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z]
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str =
        "t,px,py,pz,qx,qy,qz,qw\n0,0,0.5,0,0,0,0,1\n1.5,3,0.5,0,0,0,0,1\n6,12,0.5,0,0,0,0,1\n";

    #[test]
    fn rows_are_resampled_and_velocities_derived() {
        let rows = parse(PLAIN).unwrap();
        assert_eq!(rows.len(), 361);
        assert_eq!(rows[45], [1.5, 0.5, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn a_spreadsheets_version_reads_the_same() {
        let saved = "Lap 1\r\n\r\nPX;T ;Py;pz;qx;qy;qz;qw;note\r\n0;0;0,5;0;0;0;0;1;go\r\n;;;\r\n3;1,5;0,5;0;0;0;0;1\r\n12;6;0,5;0;0;0;0;1;\r\n";
        assert_eq!(parse(saved).unwrap(), parse(PLAIN).unwrap());
    }

    #[test]
    fn a_row_of_units_is_read_and_wrong_ones_are_named() {
        let with = |units: &str| parse(&PLAIN.replacen('\n', &format!("\n{units}\n"), 1));
        for units in ["s,m,m,m,,,,", "[s],[m],[m],[m],[-],[-],[-],[-]", "(sec),Metres,m,m,1,1,1,1"]
        {
            assert_eq!(with(units).unwrap(), parse(PLAIN).unwrap());
        }
        let error = format!("{:#}", with("ms,m,m,m,,,,").unwrap_err());
        assert_eq!(error, "in row 2: the unit of t is \"ms\". Convert the column to s");
    }

    #[test]
    fn a_drive_has_one_least_length() {
        for seconds in ["1.6", "5.9"] {
            let short = PLAIN.replace("6,12", &format!("{seconds},12"));
            assert!(parse(&short).unwrap_err().to_string().contains("Give between 6 s"));
        }
    }

    #[test]
    fn only_the_first_vehicle_is_read() {
        let rows = |name: &str, text: &str| {
            text.lines().skip(1).map(|row| format!("{row},{name}\n")).collect::<String>()
        };
        let header = "t,px,py,pz,qx,qy,qz,qw,Vehicle\n";
        let both =
            [header, &rows("Red", PLAIN), &rows("Blue", &PLAIN.replace("0.5", "9"))].concat();
        assert_eq!(parse(&both).unwrap(), parse(PLAIN).unwrap());
        let error = parse(&both.replacen("Blue", "", 1)).unwrap_err().to_string();
        assert!(error.starts_with("in row 5, vehicle is empty"), "{error}");
    }

    #[test]
    fn mistakes_are_named_with_their_row() {
        let error = |from, to| format!("{:#}", parse(&PLAIN.replace(from, to)).unwrap_err());
        assert_eq!(
            error("1.5,3", "1.5,n/a"),
            "in row 3: px is \"n/a\". Write a plain number there"
        );
        assert!(error("1.5,3", "0,3").starts_with("in row 3, t is not later"));
        assert!(
            error("1.5,3", "1,5,3").starts_with("in row 3: there are more values than columns")
        );
        assert!(error("1.5,3", "#N/A,3").starts_with("in row 3: t is"));
        assert!(error("qw", "qw,vx").starts_with("one of the columns vx, vy, vz is missing"));
        let spaced = PLAIN.replace("1.5,3", "\n\n1.5,n/a").replace('\n', "\r\n");
        assert!(parse(&spaced).unwrap_err().to_string().starts_with("in row 5"));
        assert!(error("1.5,3", "1.5,9000").starts_with("in row 3, the pose jumps"));
        assert!(error("qw", "w").starts_with("no row names the columns"));
    }
}
