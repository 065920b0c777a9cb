//! Judging a test by its log. The kit's `checks.gd` and `one_test.gd` print the marks read here.

use std::collections::BTreeMap;

use crate::{Log, Message, Outcome, Severity};

const FAILED: &str = "[case] failed: ";
const EXPECTS: &str = "[case] expects: ";
const FINISHED: &str = "[case] finished, checks: ";

/// The result of a case that ran.
#[derive(Debug)]
pub struct Verdict {
    /// Why it failed. Empty if it passed.
    pub problems: Vec<String>,
    /// What Godot printed.
    pub log: Log,
}

impl Verdict {
    /// Reads the marks and the messages of a run.
    pub fn new(outcome: Outcome) -> Self {
        let marks =
            |mark| outcome.log.text().lines().filter_map(move |line| line.strip_prefix(mark));
        let mut problems: Vec<_> = marks(FAILED).map(|text| format!("failed: {text}")).collect();

        let mut expected = BTreeMap::<String, usize>::new();
        for quoted in marks(EXPECTS) {
            let text = serde_json::from_str(quoted).unwrap_or_else(|_| quoted.to_owned());
            *expected.entry(text).or_default() += 1;
        }
        let messages = outcome.log.messages();
        for (text, &wanted) in &expected {
            let found = messages.iter().filter(|message| matches(message, text)).count();
            if found != wanted {
                problems
                    .push(format!("expected {wanted} message with {text:?}, but found {found}"));
            }
        }
        problems
            .extend(outcome.problems(|message| expected.keys().any(|text| matches(message, text))));

        match marks(FINISHED).next() {
            None => problems.push("the test did not run to its end".to_owned()),
            Some("0") => problems.push("the test made no check".to_owned()),
            Some(_) => {}
        }
        Self { problems, log: outcome.log }
    }
}

/// A script error or a panic can never be expected.
fn matches(message: &Message, text: &str) -> bool {
    message.severity <= Severity::Error && message.text.contains(text)
}
