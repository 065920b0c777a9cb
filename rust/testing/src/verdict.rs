//! Judging a test by its log. The kit's `checks.gd` and `one_test.gd` print the marks read here.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Log, Message, Outcome, Severity};

const FAILED: &str = "[case] failed: ";
const EXPECTS: &str = "[case] expects: ";
const FINISHED: &str = "[case] finished, checks: ";
/// What Godot's errors say of memory that is left when it quits.
const LEAKS: [&str; 3] = ["leaked at exit", "in use at exit", "in use exist at exit"];

/// The result of a case that ran.
#[derive(Debug)]
pub struct Verdict {
    /// Why it failed. Empty if it passed.
    pub problems: Vec<String>,
    /// The messages that have not failed it, although it has not expected them.
    pub remarks: Vec<String>,
    /// What Godot printed.
    pub log: Log,
}

impl Verdict {
    /// Reads the marks and the messages of a run. Any message that is not expected fails it.
    pub fn new(outcome: Outcome) -> Self {
        Self::excusing(outcome, |_| false)
    }

    /// For a game's own test. The game's warnings and leaks are there offline too, so they are only remarks.
    pub fn of_game(outcome: Outcome) -> Self {
        Self::excusing(outcome, |Message { severity, text, is_own }| {
            let is_leak = *severity == Severity::Error && LEAKS.iter().any(|it| text.contains(it));
            !is_own && (*severity == Severity::Warning || is_leak)
        })
    }

    fn excusing(outcome: Outcome, is_excused: impl Fn(&Message) -> bool) -> Self {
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
        let is_expected = |message: &Message| expected.keys().any(|text| matches(message, text));
        problems.extend(outcome.problems(|message| is_expected(message) || is_excused(message)));
        let excused = messages.iter().filter(|it| is_excused(it) && !is_expected(it));
        let remarks: BTreeSet<_> = excused.map(Message::to_string).collect();

        match marks(FINISHED).next() {
            None => problems.push("the test did not run to its end".to_owned()),
            Some("0") => problems.push("the test made no check".to_owned()),
            Some(_) => {}
        }
        Self { problems, remarks: remarks.into_iter().collect(), log: outcome.log }
    }
}

/// A script error or a panic can never be expected.
fn matches(message: &Message, text: &str) -> bool {
    message.severity <= Severity::Error && message.text.contains(text)
}
