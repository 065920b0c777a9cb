//! The command that runs a game's tests: `test_kit/run_tests.gd` calls this.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use walkdir::WalkDir;

use crate::junit::{self, Finding};
use crate::{Run, Script, Verdict};

const ONE_TEST: &str = "res://addons/vehicle_replica/test_kit/one_test.gd";
const BASE_CLASS: &str = "VehicleReplicaTest";
/// How many scripts may lie between a test's and the base class.
const MAX_ANCESTORS: usize = 16;
const FAILED: i32 = 1;
const BAD_INPUT: i32 = 2;

const USAGE: &str = "godot --headless --script res://addons/vehicle_replica/test_kit/run_tests.gd -- [OPTIONS] [PATHS]...";
const EXIT_CODES: &str = "Paths are res:// paths, absolute, or relative to the project.

Exit codes:
  0  Every test passed
  1  A test failed
  2  An option is wrong, there is no test, or the report cannot be written";

/// Runs each test_ function of each script that extends VehicleReplicaTest.
#[derive(Debug, Parser)]
#[command(no_binary_name = true, override_usage = USAGE, after_help = EXIT_CODES)]
struct Options {
    /// Scripts, and folders to search [default: the project, without addons]
    paths: Vec<String>,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "PATH")]
    junit: Option<String>,
    /// Run only the tests with this in their path or name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Tests to run side by side [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
}

/// The game whose tests are run.
#[derive(Debug)]
pub struct Game {
    /// The Godot executable.
    pub godot: PathBuf,
    /// The folder of `project.godot`.
    pub project: PathBuf,
    /// Its physics ticks a second.
    pub tick_rate: u32,
}

struct Test {
    /// Its `res://` path.
    script: String,
    function: String,
    /// Its frame rate and deadline, or why the script cannot run.
    settings: Result<(u32, Duration), String>,
}

/// Runs the command with `arguments`, and returns its exit code.
pub fn run(game: &Game, arguments: &[String], print: &mut dyn FnMut(&str)) -> i32 {
    let options = match Options::try_parse_from(arguments) {
        Ok(options) => options,
        Err(error) => {
            print(error.to_string().trim_end());
            return error.exit_code();
        }
    };
    game.test(&options, print).unwrap_or_else(|error| {
        print(&format!("Error: {error:#}."));
        BAD_INPUT
    })
}

impl Game {
    fn test(&self, options: &Options, print: &mut dyn FnMut(&str)) -> Result<i32> {
        let report = options.junit.as_deref().map(|path| self.resolve(path));
        ensure!(
            report.as_ref().is_none_or(|path| path.extension() == Some(OsStr::new("xml"))),
            "the report's name does not end in .xml. Give --junit one that does"
        );
        let mut tests = self.find(&options.paths)?;
        ensure!(
            !tests.is_empty(),
            "found no test. Write a script that starts with `extends {BASE_CLASS}` and has a \
             function whose name starts with test_"
        );
        tests
            .retain(|test| format!("{}::{}", test.script, test.function).contains(&options.filter));
        ensure!(!tests.is_empty(), "no test's path or name has \"{}\" in it", options.filter);

        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let findings =
            self.play_all(&tests, options.workers.map_or_else(cores, usize::from), print);
        let failed = findings.iter().filter(|finding| !finding.problems.is_empty()).count();
        print(&format!("\n{} passed, {failed} failed", findings.len() - failed));
        if let Some(path) = report {
            save(&findings, &path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(if failed > 0 { FAILED } else { 0 })
    }

    fn resolve(&self, path: &str) -> PathBuf {
        self.project.join(path.strip_prefix("res://").unwrap_or(path))
    }

    fn find(&self, paths: &[String]) -> Result<Vec<Test>> {
        let mut files = Vec::new();
        for path in paths {
            let root = self.resolve(path);
            ensure!(root.exists(), "there is no {path}. Name a script or a folder of the project");
            files.extend(scripts_in(&root));
        }
        if paths.is_empty() {
            let addons = self.project.join("addons");
            files.extend(scripts_in(&self.project).filter(|file| !file.starts_with(&addons)));
        }
        files.sort();
        files.dedup();
        let mut tests = Vec::new();
        for file in files {
            let script = read(&file)?;
            if !self.is_ours(&file, &script, MAX_ANCESTORS) {
                continue;
            }
            let path = match file.strip_prefix(&self.project) {
                Ok(inside) => format!("res://{}", inside.display()).replace('\\', "/"),
                Err(_) => file.display().to_string(),
            };
            let test = |function, settings| Test { script: path.clone(), function, settings };
            match (|| anyhow::Ok((script.tests()?, script.fps()?, script.deadline()?)))() {
                Ok((names, ..)) if names.is_empty() && script.has_misspelt_test() => {
                    let problem = "it has no test. Start each test's name with test_";
                    tests.push(test("script".into(), Err(problem.into())));
                }
                Ok((names, fps, deadline)) => tests.extend(names.iter().map(|name| {
                    test(format!("test_{name}"), Ok((fps.unwrap_or(self.tick_rate), deadline)))
                })),
                Err(problem) => tests.push(test("script".into(), Err(problem.to_string()))),
            }
        }
        Ok(tests)
    }

    /// Whether it extends the base class, so that the tests of other frameworks are left alone.
    fn is_ours(&self, file: &Path, script: &Script, depth: usize) -> bool {
        let parent = match script.base().filter(|_| depth > 0) {
            None => None,
            Some(BASE_CLASS) => return true,
            Some(base) => {
                match base.strip_prefix(['"', '\'']).map(|it| it.trim_end_matches(['"', '\''])) {
                    Some(path) if path.ends_with("/vehicle_replica_test.gd") => return true,
                    Some(path) if path.starts_with("res://") => Some(self.resolve(path)),
                    Some(path) => Some(file.with_file_name(path)),
                    None => self.global_class(base),
                }
            }
        };
        parent.is_some_and(|it| read(&it).is_ok_and(|script| self.is_ours(&it, &script, depth - 1)))
    }

    /// The script with this `class_name`, from the list that Godot writes on import.
    fn global_class(&self, name: &str) -> Option<PathBuf> {
        let lists = [".godot", "godot"].map(|dir| format!("{dir}/global_script_class_cache.cfg"));
        let list = lists.iter().find_map(|list| fs::read_to_string(self.resolve(list)).ok())?;
        let entry = list.split_once(&format!("\"class\": &\"{name}\""))?.1;
        Some(self.resolve(entry.split_once("\"path\": \"")?.1.split('"').next()?))
    }

    /// Prints each result as it comes, and returns all in the tests' order.
    fn play_all(
        &self,
        tests: &[Test],
        workers: usize,
        print: &mut dyn FnMut(&str),
    ) -> Vec<Finding> {
        let (next, (sender, results)) = (&AtomicUsize::new(0), mpsc::channel());
        let mut findings: Vec<(usize, Finding)> = thread::scope(|scope| {
            for sender in vec![sender; workers.min(tests.len())] {
                scope.spawn(move || {
                    let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    for index in indices.take_while(|index| *index < tests.len()) {
                        let _ = sender.send((index, self.play(&tests[index])));
                    }
                });
            }
            results.iter().inspect(|(_, finding)| print(&describe(finding))).collect()
        });
        findings.sort_by_key(|(index, _)| *index);
        findings.into_iter().map(|(_, finding)| finding).collect()
    }

    fn play(&self, test: &Test) -> Finding {
        let began = Instant::now();
        let verdict = test.settings.clone().and_then(|(fps, deadline)| {
            let mut command = Command::new(&self.godot);
            command.env("GODOT_SILENCE_ROOT_WARNING", "1").arg("--path").arg(&self.project);
            command.args(["--headless", "--no-header", "--fixed-fps", &fps.to_string()]);
            command.args(["--script", ONE_TEST, "--", &test.script, &test.function]);
            command.arg(deadline.as_secs().to_string());
            Run::new(command, deadline)
                .finish()
                .map(Verdict::of_game)
                .map_err(|it| format!("{it:#}"))
        });
        let (problems, log) = match verdict {
            Ok(Verdict { problems, remarks, log }) => {
                (problems, log.excerpt() + &summary(&remarks))
            }
            Err(problem) => (vec![problem], String::new()),
        };
        let (script, test) = (test.script.clone(), test.function.clone());
        Finding { script, test, seconds: began.elapsed().as_secs_f64(), problems, log }
    }
}

/// The scripts that Godot sees at or below `root`.
fn scripts_in(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_seen = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        entry.depth() == 0 || !(is_hidden || entry.path().join(".gdignore").exists())
    };
    let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_seen).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.filter(|path| path.extension() == Some(OsStr::new("gd")))
}

fn read(file: &Path) -> Result<Script> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(Script::new(&String::from_utf8_lossy(&bytes)))
}

/// The end of a test's log, for the game's own warnings and leaks.
fn summary(remarks: &[String]) -> String {
    const SHOWN: usize = 10;
    let lines = remarks.iter().take(SHOWN).map(|it| format!("\n  {}", it.replace('\n', " ")));
    match remarks.len() {
        0 => String::new(),
        count => format!(
            "\nThe game's own warnings and leaks, which fail no test ({count}):{}",
            String::from_iter(lines)
        ),
    }
}

fn describe(finding: &Finding) -> String {
    let Finding { script, test, seconds, problems, log } = finding;
    let mark = if problems.is_empty() { "ok    " } else { "FAILED" };
    // Godot's messages are among the problems. The log adds where in a script they arose.
    let is_news = |line: &&str| {
        !line.starts_with("[case] ") && !problems.iter().any(|problem| problem == line)
    };
    let lines = problems.iter().flat_map(|it| it.lines()).chain(log.lines().filter(is_news));
    let details: String = lines.map(|line| format!("\n       {line}")).collect();
    format!("{mark} {script}::{test} ({seconds:.1} s){details}")
}

fn save(findings: &[Finding], path: &Path) -> Result<()> {
    let mut xml = Vec::new();
    junit::write(findings, &mut xml)?;
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, xml)?)
}
