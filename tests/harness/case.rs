//! A script's tests, once for each physics engine.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vehicle_replica_testing::Script;
use xtask::Engine;

const DEFAULT_FPS: u32 = 60;

/// One test function on one physics engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The script's path below the folder of cases, without `.gd`.
    pub file: String,
    /// The function's name, without `test_`.
    pub test: String,
    /// The engine it runs on.
    pub engine: Engine,
    /// Frames per simulated second.
    pub fps: u32,
    /// Whether physics runs on a thread of its own.
    pub threaded: bool,
    /// The real time that it may take.
    pub deadline: Duration,
}

impl Case {
    /// All the cases in a script.
    pub fn parse(file: &str, script: &str) -> Result<Vec<Self>> {
        let script = Script::new(script);
        let (engines, deadline) = (engines(&script)?, script.deadline()?);
        let fps = script.fps()?.unwrap_or(DEFAULT_FPS);
        let threaded = script.constant("THREADED").is_some_and(|value| value.starts_with("true"));

        let mut cases = Vec::new();
        for test in script.tests()? {
            cases.extend(engines.iter().map(|&engine| Self {
                file: file.to_owned(),
                test: test.to_owned(),
                engine,
                fps,
                threaded,
                deadline,
            }));
        }
        ensure!(
            !cases.is_empty(),
            "there is no `func test_...()`; add one, or move the file to support/"
        );
        Ok(cases)
    }

    /// The name that `cargo test` shows and filters by.
    pub fn name(&self) -> String {
        format!("{}::{}::{}", self.file, self.test, self.engine.name())
    }
}

fn engines(script: &Script) -> Result<Vec<Engine>> {
    const ADVICE: &str = r#"ENGINES must be a list of "jolt", "godot_physics" or both"#;
    let Some(value) = script.constant("ENGINES") else {
        return Ok(Engine::ALL.to_vec());
    };
    let (list, _) =
        value.strip_prefix('[').and_then(|rest| rest.split_once(']')).context(ADVICE)?;
    let names = list.split(',').map(|name| name.trim().trim_matches(['"', '\'']));
    let mut engines = Vec::new();
    for name in names.filter(|name| !name.is_empty()) {
        let engine = Engine::ALL.into_iter().find(|engine| engine.name() == name);
        engines.push(engine.with_context(|| format!("{ADVICE}, but has `{name}`"))?);
    }
    ensure!(!engines.is_empty(), ADVICE);
    Ok(Engine::ALL.into_iter().filter(|engine| engines.contains(engine)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_function_is_a_case_on_both_engines() {
        let script = "func test_a() -> void:\n\tpass\n# func test_b():\nfunc helper():\n\tpass\n";
        let cases = Case::parse("file", script).unwrap();
        let names: Vec<_> = cases.iter().map(Case::name).collect();
        assert_eq!(names, ["file::a::jolt", "file::a::godot_physics"]);
        assert_eq!((cases[0].fps, cases[0].deadline.as_secs()), (60, 60));
    }

    #[test]
    fn constants_are_read_however_they_are_typed() {
        let script = "const FPS_LIMIT = 1\nconst FPS := 144 # fast\nconst DEADLINE: float = 120.0\n\
                      const ENGINES: Array[String] = [\n\t\"jolt\",\n]\nfunc test_a():\n";
        let [case] = &Case::parse("file", script).unwrap()[..] else { panic!("not one case") };
        assert_eq!((case.engine, case.fps, case.deadline.as_secs()), (Engine::Jolt, 144, 120));
    }

    #[test]
    fn a_file_that_would_run_wrongly_or_not_at_all_is_an_error() {
        for (script, complaint) in [
            ("const ENGINES = [\"bullet\"]\nfunc test_a():", "`bullet`"),
            ("const ENGINES = []\nfunc test_a():", "ENGINES must"),
            ("const FPS = 0\nfunc test_a():", "FPS must"),
            ("const DEADLINE = 2 * 60\nfunc test_a():", "`2 * 60`"),
            ("static func test_a():", "static"),
            ("func tset_a():", "no `func test_"),
        ] {
            let error = Case::parse("file", script).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
