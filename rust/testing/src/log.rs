//! Reading Godot's log. The exit code is 0 even after a script error or a Rust panic.

use std::fmt;

/// Jolt says this when `--fixed-fps` steps it faster than its workers tidy up. It just waits.
const HARMLESS: &str = "maximum number of jobs";

/// The crate that is named in the location of each of the addon's own messages.
const OWN_CRATE: &str = "at: vehicle_replica::";

const PREFIXES: [(&str, Severity); 4] = [
    ("WARNING:", Severity::Warning),
    ("ERROR:", Severity::Error),
    ("SHADER ERROR:", Severity::Error),
    ("SCRIPT ERROR:", Severity::ScriptError),
];

/// Standard output and standard error, in the order they were written.
#[derive(Clone, Debug, Default)]
pub struct Log {
    text: String,
}

/// An error or a warning in a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// How bad it is.
    pub severity: Severity,
    /// All its lines, without the source location and backtrace.
    pub text: String,
    /// Whether the addon has logged it.
    pub is_own: bool,
}

/// The kinds of message, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// From the engine, `push_warning` or `godot_warn!`.
    Warning,
    /// From the engine, `push_error` or `godot_error!`.
    Error,
    /// GDScript did not compile, or a function was abandoned half way.
    ScriptError,
    /// Rust panicked.
    Panic,
}

impl Log {
    /// The whole log, without colours.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The errors and warnings, apart from one of Jolt's that is known to be harmless.
    pub fn messages(&self) -> Vec<Message> {
        let lines: Vec<_> = self.text.lines().collect();
        let mut messages = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let Some(severity) = severity_of(line) else {
                continue;
            };
            // A message runs up to its location. With no location, it is taken to be one line.
            let rest = &lines[index + 1..];
            let end = rest.iter().position(|line| is_location(line) || severity_of(line).is_some());
            let location = end.filter(|&end| is_location(rest[end]));
            let text = lines[index..=index + location.unwrap_or(0)].join("\n");
            let is_own = location.is_some_and(|at| rest[at].contains(OWN_CRATE));
            if severity != Severity::Warning || !text.contains(HARMLESS) {
                messages.push(Message { severity, text, is_own });
            }
        }
        messages
    }

    /// The log for an error report: the middle of a long one is left out.
    pub fn excerpt(&self) -> String {
        const KEPT: usize = 60;
        let lines: Vec<_> = self.text.lines().collect();
        if lines.len() <= 2 * KEPT {
            return lines.join("\n");
        }
        let (head, tail) = (lines[..KEPT].join("\n"), lines[lines.len() - KEPT..].join("\n"));
        format!("{head}\n[{} lines left out]\n{tail}", lines.len() - 2 * KEPT)
    }

    /// Adds a line, and returns its severity if it starts a message.
    pub(super) fn push(&mut self, line: &str) -> Option<Severity> {
        let line = without_colours(line);
        self.text += &line;
        self.text.push('\n');
        severity_of(&line)
    }
}

impl<'a> FromIterator<&'a str> for Log {
    fn from_iter<T: IntoIterator<Item = &'a str>>(lines: T) -> Self {
        let mut log = Self::default();
        for line in lines {
            log.push(line);
        }
        log
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

fn severity_of(line: &str) -> Option<Severity> {
    let line = line.strip_prefix("USER ").unwrap_or(line);
    let severity =
        PREFIXES.iter().find(|(prefix, _)| line.starts_with(prefix)).map(|entry| entry.1);
    let from_gdext = (severity.is_some() || line.starts_with("[panic")) && line.contains("[panic");
    let from_std = line.starts_with("thread '") && line.contains(" panicked at ");
    if from_gdext || from_std { Some(Severity::Panic) } else { severity }
}

fn is_location(line: &str) -> bool {
    line.starts_with(' ') && line.trim_start().starts_with("at: ")
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(char::is_alphabetic).map_or("", |split| split.1));
    [first].into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(text: &str) -> Log {
        text.lines().collect()
    }

    #[test]
    fn each_kind_of_message_is_recognised() {
        for (line, severity) in [
            ("WARNING: odd", Severity::Warning),
            ("USER ERROR: bad", Severity::Error),
            ("\x1b[1;31mERROR:\x1b[0;91m bad", Severity::Error),
            ("SCRIPT ERROR: Parse Error: bad", Severity::ScriptError),
            ("ERROR: [panic src/lib.rs:4]  bad", Severity::Panic),
            ("thread '<unnamed>' (7) panicked at src/lib.rs:4:1:", Severity::Panic),
        ] {
            let found: Vec<_> = log(line).messages().iter().map(|found| found.severity).collect();
            assert_eq!(found, [severity], "{line}");
        }
    }

    #[test]
    fn a_message_keeps_its_own_lines_and_no_others() {
        let messages = log("ERROR: one\nhi\nERROR: two\nmore\n   at: f (a.cpp:1)\nbye").messages();
        let texts: Vec<_> = messages.iter().map(Message::to_string).collect();
        assert_eq!(texts, ["ERROR: one", "ERROR: two\nmore"]);
    }

    #[test]
    fn the_addons_own_messages_are_told_from_the_games() {
        let text = "WARNING: one\n   at: vehicle_replica::complain (lib.rs:1)\nWARNING: two\n   at: f (a.cpp:1)";
        assert_eq!(Vec::from_iter(log(text).messages().iter().map(|it| it.is_own)), [true, false]);
    }

    #[test]
    fn ordinary_output_and_the_jolt_job_warning_are_not_messages() {
        let text = "outcome ERROR: 0.2 m\nWARNING: Jolt exceeded the maximum number of jobs.";
        assert_eq!(log(text).messages(), []);
    }

    #[test]
    fn an_excerpt_keeps_both_ends_of_a_long_log() {
        let excerpt = log(&format!("first\n{}last", "noise\n".repeat(1000))).excerpt();
        assert!(excerpt.starts_with("first") && excerpt.ends_with("last"));
        assert!(excerpt.contains("[882 lines left out]"));
    }
}
