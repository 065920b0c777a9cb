//! The before-and-after report, in Markdown that also reads well as plain text.

use super::budget::{ENOUGH_GENERATIONS, POPULATION};
use super::options::Options;
use super::pool::Vehicle;
use super::score::{self, TERMS};
use super::search::Finding;
use super::space::CHOICES;
use super::verdict::{self, LEAST_GAIN, MOST_BYTES, Verdict};

pub fn write(
    options: &Options,
    vehicle: &Vehicle,
    finding: &Finding,
    verdict: Verdict,
    messages: &[String],
) -> String {
    let mut parts = vec![
        "# Tuning report".to_owned(),
        headline(finding, verdict),
        format!(
            "## On {0} drives and {0} crashes that the search did not see",
            finding.before.len()
        ),
        figures(finding),
    ];
    if finding.evaluations < ENOUGH_GENERATIONS * POPULATION {
        let advice = format!(
            "The budget allowed only {} profiles. A larger one may find more.",
            finding.evaluations
        );
        parts.insert(2, advice);
    }
    let changes = changes(vehicle, finding);
    if !changes.is_empty() {
        let saved = verdict == Verdict::Better;
        parts.push(if saved { "## Changes" } else { "## Changes that were not saved" }.into());
        if let Some([default, own]) =
            finding.default_won.map(|pair| pair.map(|share| share * 100.0))
        {
            parts.push(format!("The searched values are the defaults, and the others are as they were. In the search's last runs they had {default:.0}% of the starting error, and its own best had {own:.0}%. Start from them to search further."));
        }
        parts.push(table("Value", changes));
    }
    parts.extend(["## Set-up".into(), set_up(options, vehicle, finding)]);
    if !messages.is_empty() {
        parts.push("## Logged during the runs".into());
        parts.push(list(messages));
    }
    parts.join("\n\n") + "\n"
}

fn headline(finding: &Finding, verdict: Verdict) -> String {
    let gain = 100.0 * (1.0 - verdict::ratio(&finding.before, &finding.after));
    let reason = match verdict {
        Verdict::Better => return format!("The combined error is {gain:.0}% lower."),
        Verdict::TooLittle => {
            format!("No profile lowers the combined error by {:.0}%.", LEAST_GAIN * 100.0)
        }
        Verdict::Unsure => {
            format!(
                "A gain of {gain:.0}% may be luck, as the runs differ so much. More runs would tell."
            )
        }
        Verdict::MoreBytes => format!(
            "The best profile sends over {:.0}% more bytes than the starting one.",
            (MOST_BYTES - 1.0) * 100.0
        ),
    };
    format!("Nothing better was found, so keep the starting profile.\n{reason}")
}

fn figures(finding: &Finding) -> String {
    let row = |label: &str, decimals: usize, figure: &dyn Fn(&[score::Figures]) -> f64| {
        let [before, after] = [&finding.before, &finding.after].map(|runs| figure(runs));
        [label.to_owned(), format!("{before:.decimals$}"), format!("{after:.decimals$}")]
    };
    let mut rows = vec![row("Combined error", 3, &|runs| score::combined(runs, &finding.before))];
    rows.extend(
        TERMS.iter().map(|term| row(term.label, 3, &|runs| score::typical(runs, term.read))),
    );
    rows.push(row("Bytes a second", 0, &score::bytes));
    table("Figure", rows)
}

fn changes(vehicle: &Vehicle, finding: &Finding) -> Vec<[String; 3]> {
    let shown = |name: &str, value: f64| {
        let choice = CHOICES.iter().find(|choice| choice.name == name);
        let label = choice.and_then(|choice| choice.labels.get(value as usize));
        label.map_or_else(|| (value as f32).to_string(), |label| label.to_string())
    };
    let pairs = vehicle.values.iter().map(|(name, old)| (name, *old, finding.values[name]));
    pairs
        .filter(|(_, old, new)| old != new)
        .map(|(name, old, new)| [name.clone(), shown(name, old), shown(name, new)])
        .collect()
}

fn set_up(options: &Options, vehicle: &Vehicle, finding: &Finding) -> String {
    let Options { scene, round_trip, jitter, loss, runs, seed, .. } = options;
    let mut lines = vec![
        format!("Scene: {scene}"),
        format!("Vehicle: {}", vehicle.description),
        format!("Starting profile: {}", options.profile.as_deref().unwrap_or("the scene's own")),
        format!("Link: {round_trip} ms round trip, {jitter}% jitter, {loss}% loss"),
        format!("Line: {}", options.line.name()),
        format!("Search: {} profiles, runs for each: {runs}, seed: {seed}", finding.evaluations),
    ];
    lines.extend(options.driver.iter().map(|driver| format!("Driver: {driver}")));
    lines.extend(options.drives.iter().map(|drive| format!("Recorded drive: {drive}")));
    list(&lines)
}

fn list(lines: &[String]) -> String {
    format!("- {}", lines.join("\n- "))
}

fn table(subject: &str, mut rows: Vec<[String; 3]>) -> String {
    rows.insert(0, [subject, "Before", "After"].map(String::from));
    let widths = [0, 1, 2]
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let [first, second, third] = widths;
    let line = |[name, before, after]: &[String; 3]| {
        format!("| {name:first$} | {before:>second$} | {after:>third$} |")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
