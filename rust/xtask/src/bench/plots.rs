//! The results as SVG plots of paths and errors.

use std::ops::Range;
use std::path::Path as FilePath;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::METHODS;
use super::results::{Crash, Drive, Path, Results, groups, sorted};

/// One for each method, which people with colour blindness can tell apart (Okabe and Ito).
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(0, 158, 115), RGBColor(230, 159, 0), RGBColor(213, 94, 0)];
const PANEL: (u32, u32) = (460, 400);
/// Errors are drawn on a logarithmic scale between these, in metres.
const ERRORS: Range<f64> = 0.001..50.0;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Lines of one colour with one entry in the legend.
struct Series<'a> {
    label: &'a str,
    lines: Vec<Path>,
}

pub fn write(results: &Results, out: &FilePath) -> Result<()> {
    let drives = results.drives.iter().filter(|drive| !drive.paths.is_empty());
    for ((engine, kind), runs) in groups(drives, |drive| (&drive.engine, &drive.kind)) {
        drive(&out.join(format!("drive-{kind}-{engine}.svg")), kind, runs)?;
    }
    let crashes = results.crashes.iter().filter(|crash| !crash.paths.is_empty());
    for ((engine, kind), runs) in groups(crashes, |crash| (&crash.engine, &crash.kind)) {
        crash(&out.join(format!("crash-{kind}-{engine}.svg")), kind, runs)?;
    }
    for (engine, runs) in groups(&results.crashes, |crash| &crash.engine) {
        outcomes(&out.join(format!("outcomes-{engine}.svg")), runs)?;
    }
    Ok(())
}

fn drive(file: &FilePath, kind: &str, runs: Vec<&Drive>) -> Result<()> {
    let trips = groups(runs, |drive| drive.round_trip);
    let (root, panels) = sheet(file, 2, trips.len())?;
    for (column, (trip, runs)) in trips.iter().enumerate() {
        let mut shown = vec![Series { label: "authority", lines: vec![runs[0].paths[0].clone()] }];
        shown.extend(
            runs.iter().map(|run| Series { label: &run.method, lines: vec![run.paths[1].clone()] }),
        );
        paths(&panels[column], &format!("{kind} at {trip} ms"), &shown)?;
        let gaps = runs.iter().map(|run| {
            let time = |index| 1.0 + run.seconds * index as f64 / run.gaps.len() as f64;
            Series {
                label: &run.method,
                lines: vec![
                    run.gaps.iter().enumerate().map(|(index, gap)| (time(index), *gap)).collect(),
                ],
            }
        });
        errors(&panels[trips.len() + column], "gap", "seconds", 1.0..1.0 + runs[0].seconds, gaps)?;
    }
    Ok(root.present()?)
}

fn crash(file: &FilePath, kind: &str, runs: Vec<&Crash>) -> Result<()> {
    let trips = groups(runs, |crash| crash.round_trip);
    let (root, panels) = sheet(file, 1, trips.len())?;
    for (panel, (trip, runs)) in panels.iter().zip(&trips) {
        let mut shown = vec![Series { label: "offline", lines: runs[0].reference_paths.clone() }];
        shown
            .extend(runs.iter().map(|run| Series { label: &run.method, lines: run.paths.clone() }));
        paths(panel, &format!("{kind} at {trip} ms"), &shown)?;
    }
    Ok(root.present()?)
}

fn outcomes(file: &FilePath, runs: Vec<&Crash>) -> Result<()> {
    let cells = groups(runs, |crash| (&crash.mode, crash.round_trip));
    let modes = groups(&cells, |((mode, _), _)| *mode).len();
    let (root, panels) = sheet(file, modes, cells.len() / modes)?;
    let ranked = |runs: &[&Crash], figure: fn(&Crash) -> f64| {
        let share = |rank: usize| 100.0 * (rank + 1) as f64 / runs.len() as f64;
        vec![
            sorted(runs, figure)
                .into_iter()
                .enumerate()
                .map(|(rank, error)| (share(rank), error))
                .collect(),
        ]
    };
    for (panel, ((mode, trip), runs)) in panels.iter().zip(&cells) {
        let methods = groups(runs.iter().copied(), |crash| &crash.method);
        let floor =
            Series { label: "chaos floor", lines: ranked(&methods[0].1, |crash| crash.floor) };
        let measured = methods
            .iter()
            .map(|(label, runs)| Series { label, lines: ranked(runs, |crash| crash.outcome) });
        let title = format!("outcome error, {mode} at {trip} ms");
        errors(
            panel,
            &title,
            "percentile of crashes",
            0.0..100.0,
            std::iter::once(floor).chain(measured),
        )?;
    }
    Ok(root.present()?)
}

fn sheet(file: &FilePath, rows: usize, columns: usize) -> Result<(Area<'_>, Vec<Area<'_>>)> {
    let root = SVGBackend::new(file, (PANEL.0 * columns as u32, PANEL.1 * rows as u32))
        .into_drawing_area();
    root.fill(&WHITE)?;
    let panels = root.split_evenly((rows, columns));
    Ok((root, panels))
}

/// Paths seen from above, at one scale on both axes.
fn paths(area: &Area, title: &str, series: &[Series]) -> Result<()> {
    let extent = |axis: fn(&(f64, f64)) -> f64| {
        let values = series.iter().flat_map(|series| series.lines.iter().flatten()).map(axis);
        let (least, most) = values
            .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        ((least + most) / 2.0, (most - least) / 2.0)
    };
    let ((x, width), (z, depth)) = (extent(|point| point.0), extent(|point| point.1));
    let reach = width.max(depth) * 1.1 + 1.0;
    let mut chart = frame(area, title)
        .build_cartesian_2d(x - reach * 1.2..x + reach * 1.2, z - reach..z + reach)?;
    chart.configure_mesh().max_light_lines(0).x_labels(6).x_desc("x, m").y_desc("z, m").draw()?;
    draw(&mut chart, series)
}

fn errors<'a>(
    area: &Area,
    title: &str,
    axis: &str,
    range: Range<f64>,
    series: impl Iterator<Item = Series<'a>>,
) -> Result<()> {
    let mut series: Vec<_> = series.collect();
    for point in series.iter_mut().flat_map(|series| series.lines.iter_mut().flatten()) {
        point.1 = point.1.clamp(ERRORS.start, ERRORS.end);
    }
    let mut chart = frame(area, title).build_cartesian_2d(range, ERRORS.log_scale())?;
    chart.configure_mesh().max_light_lines(0).x_labels(6).x_desc(axis).y_desc("metres").draw()?;
    draw(&mut chart, &series)
}

fn frame<'a, 'b>(area: &'a Area<'b>, title: &str) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder
        .caption(title, ("sans-serif", 18))
        .margin(10)
        .x_label_area_size(36)
        .y_label_area_size(54);
    builder
}

/// A series that is no method is the truth, and lies broad and grey under the others.
fn draw<'a, 'b: 'a, C>(
    chart: &mut ChartContext<'a, SVGBackend<'b>, C>,
    series: &[Series],
) -> Result<()>
where
    C: CoordTranslate<From = (f64, f64)>,
{
    for Series { label, lines } in series {
        let style = match METHODS.iter().position(|method| method == label) {
            Some(index) => COLOURS[index].stroke_width(2),
            None => RGBColor(190, 190, 190).stroke_width(6),
        };
        chart
            .draw_series(lines.iter().map(|line| PathElement::new(line.clone(), style)))?
            .label(*label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend.position(SeriesLabelPosition::UpperLeft).background_style(WHITE.mix(0.8)).draw()?)
}
