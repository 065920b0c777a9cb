//! Reading the tests out of a script's text, so that listing them needs no Godot.

use std::time::Duration;

use anyhow::{Result, ensure};

const DEFAULT_DEADLINE_SECONDS: u32 = 60;

/// A GDScript file with tests in it.
#[derive(Clone, Debug)]
pub struct Script {
    code: String,
}

impl Script {
    /// Takes the text of a file.
    pub fn new(text: &str) -> Self {
        let lines = text.trim_start_matches('\u{feff}').lines();
        let code: Vec<_> = lines.map(|line| line.split('#').next().unwrap_or_default()).collect();
        Self { code: format!("\n{}", code.join("\n")) }
    }

    /// The names of its `test_` functions, without that prefix.
    pub fn tests(&self) -> Result<Vec<&str>> {
        ensure!(
            !self.code.contains("\nstatic func test_"),
            "a test cannot be static; remove `static`"
        );
        let declarations = self.code.split("\nfunc test_").skip(1);
        Ok(declarations.map(|text| text.split('(').next().unwrap_or_default().trim()).collect())
    }

    /// Whether a function's name starts with the letters of `test` in any order or case, as `tset_`
    /// and `testCrash` do.
    pub fn has_misspelt_test(&self) -> bool {
        self.code.split("\nfunc ").skip(1).any(|name| {
            let mut letters: Vec<_> = name.to_lowercase().bytes().take(4).collect();
            letters.sort_unstable();
            letters == b"estt" && !name.starts_with("test_") && !name.starts_with("sett")
        })
    }

    /// What follows `extends`.
    pub fn base(&self) -> Option<&str> {
        self.code.split_once("extends ")?.1.lines().next().map(str::trim)
    }

    /// Its frames for each simulated second, if it says.
    pub fn fps(&self) -> Result<Option<u32>> {
        self.number("FPS")
    }

    /// The real time that each test may take.
    pub fn deadline(&self) -> Result<Duration> {
        Ok(Duration::from_secs(self.number("DEADLINE")?.unwrap_or(DEFAULT_DEADLINE_SECONDS).into()))
    }

    /// All the code after the `=` of a top-level constant, typed or not.
    pub fn constant(&self, name: &str) -> Option<&str> {
        self.code.split("\nconst ").skip(1).find_map(|declaration| {
            let (left, value) = declaration.split_once('=')?;
            (left.split(':').next()?.trim() == name).then_some(value.trim_start())
        })
    }

    fn number(&self, name: &str) -> Result<Option<u32>> {
        let Some(value) = self.constant(name) else {
            return Ok(None);
        };
        let value = value.lines().next().unwrap_or_default().trim();
        let digits = value.trim_end_matches(".0").replace('_', "");
        let number = digits.parse().ok().filter(|&number| number > 0);
        ensure!(
            number.is_some(),
            "{name} must be written as a whole number above 0, but is `{value}`"
        );
        Ok(number)
    }
}
