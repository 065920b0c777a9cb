//! The zip's `online_race` example between real processes on loopback, each with `project/probe.gd`.

use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use xtask::bench::processes::{Recording, free_port};
use xtask::godot::Outcome;
use xtask::{Engine, Stage};

use crate::browser::{self, Browser, Pace};
use crate::release::{Release, source};
use crate::scenes::failed;
use crate::target::{Game, Target};

/// For a race of one lap, or what is left of a longer one.
const DEADLINE: Duration = Duration::from_secs(120);
const HIDDEN: Duration = Duration::from_secs(150);
/// A race of this many laps outlasts that.
const LONG_RACE: &str = "--laps=9";
/// No lap is quicker than this, in seconds, so a checkpoint that is lost makes a longer sector.
const LAP: f64 = 15.0;
/// The two ways to compare peers, with the target and the guard for a replica's median gap, in metres.
/// Known miss, by the wall clock: each client's world may be most of a tick early or late, and a browser's
/// tick waits for the next frame. Both depend on the moment at which each peer has started.
const CLOCKS: [(&str, f64, f64); 2] =
    [("by world time", 0.1, 0.1), ("by the wall clock", 0.5, 0.7)];

/// What a player or the server has seen.
struct Report {
    name: &'static str,
    /// Its last 15 s of racing, by each of the [`CLOCKS`].
    recordings: [Recording; 2],
    /// The probe's summary.
    summary: Value,
}

pub fn trials(release: &'static Release, has_windows: bool) -> Vec<Trial> {
    let exports: &Exports = Box::leak(Box::new(Exports { release, games: Mutex::default() }));
    let trial = |name: &str, play: fn(&Exports) -> Result<()>| {
        Trial::test(format!("races::{name}"), move || play(exports).map_err(failed))
    };
    vec![
        trial("a_browser_and_linux_over_websocket", |it| {
            on_a_server(it, Target::NativeDebug, false)
        }),
        trial("a_browser_and_windows_over_websocket", |it| on_a_server(it, Target::Windows, false))
            .with_ignored_flag(!has_windows),
        trial("a_hidden_driver_comes_back", |it| on_a_server(it, Target::NativeDebug, true)),
        trial("two_browsers_over_webrtc", |it| between_browsers(it, false)),
        trial("a_hidden_host_comes_back", |it| between_browsers(it, true)),
        trial("a_recording_outlasts_a_reload", reload),
    ]
}

struct Exports {
    release: &'static Release,
    games: Mutex<Vec<(Target, Game)>>,
}

impl Exports {
    fn get(&self, target: Target) -> Result<Game> {
        let mut games = self.games.lock().map_err(|it| anyhow!("{it}"))?;
        if let Some((_, game)) = games.iter().find(|(other, _)| *other == target) {
            return Ok(game.clone());
        }
        let stage = Stage::new("test-on-races", source("project"), Engine::Jolt)
            .folder(self.release.file("docs/examples"), "examples");
        let game = self.release.export(stage, target, &format!("{target:?}-races"), |it| it)?;
        games.push((target, game.clone()));
        Ok(game)
    }
}

fn arguments(options: &str) -> Vec<String> {
    format!("--headless -- {options}").split_whitespace().map(str::to_owned).collect()
}

fn visit(page: &Path, arguments: &[String]) -> Result<Browser> {
    let browser = Browser::open(page)?;
    browser.load(arguments, Pace::Real)?;
    Ok(browser)
}

/// A browser and a native `rival` on a dedicated server on Linux.
fn on_a_server(exports: &Exports, rival: Target, hides: bool) -> Result<()> {
    let [server, page, game] = [Target::NativeDebug, Target::Web, rival].map(|it| exports.get(it));
    let (server, page, game, port) = (server?, page?, game?, free_port()?);
    // The Godot for Windows is not optimised, and cannot keep up with more.
    let cars = if rival == Target::Windows { 4 } else { 12 };
    let laps = if hides { LONG_RACE } else { "--laps=1" };
    let hosting =
        arguments(&format!("--server --bind=127.0.0.1 --port={port} --cars={cars} {laps}"));
    let joining = |name| arguments(&format!("--join=ws://127.0.0.1:{port} --name={name}"));
    let deadline = if hides { DEADLINE + HIDDEN } else { DEADLINE };
    thread::scope(|scope| {
        let server = scope.spawn(|| server.run(&hosting, deadline));
        browser::wait_for_port(port)?;
        let browser = visit(&page.path, &joining("Browser"))?;
        let game = scope.spawn(|| game.run(&joining("Native"), deadline));
        if hides {
            hide(&browser)?;
        }
        let joined = |it: thread::ScopedJoinHandle<_>| it.join().map_err(|_| anyhow!("a panic"))?;
        judge([
            Report::read("the native client", joined(game)?)?,
            Report::read("the browser", browser.finish(DEADLINE))?,
            Report::read("the server", joined(server)?)?,
        ])
    })
}

/// Two browsers, one of which hosts. This passes on what they say in order to connect.
fn between_browsers(exports: &Exports, hides: bool) -> Result<()> {
    let page = exports.get(Target::Web)?.path;
    let laps = if hides { LONG_RACE } else { "--laps=1" };
    let host = visit(&page, &arguments(&format!("--rtc=1 --name=Host {laps}")))?;
    let guest = visit(&page, &arguments("--rtc=2 --name=Guest"))?;
    for (from, to) in [(&guest, &host), (&host, &guest)] {
        from.wait_for("[probe] offers", DEADLINE / 6)?;
        to.execute("window.inbox.push(arguments[0])", json!(line(&from.log(), "offers")?))?;
    }
    if hides {
        hide(&host)?;
    }
    let guest = Report::read("the guest", guest.finish(DEADLINE))?;
    let times: Vec<f64> = serde_json::from_value(guest.summary["own_times"].clone())?;
    let longest = times.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::max);
    ensure!(longest.is_some_and(|it| it < LAP), "the guest has lost a lap: {times:?}");
    judge([guest, Report::read("the host", host.finish(DEADLINE))?])
}

fn hide(browser: &Browser) -> Result<()> {
    browser.wait_for("[probe] races", DEADLINE)?;
    browser.hide_for(HIDDEN)?;
    thread::sleep(Duration::from_secs(2));
    let log = browser.log();
    ensure!(!log.contains("ERROR"), "the page has not come back cleanly:\n{log}");
    Ok(())
}

/// The page saves a recording and nothing else, and is reloaded without having quit.
fn reload(exports: &Exports) -> Result<()> {
    let browser = visit(&exports.get(Target::Web)?.path, &arguments("--save"))?;
    browser.wait_for("[probe] saved", DEADLINE)?;
    thread::sleep(Duration::from_secs(1));
    let first = browser.log();
    browser.load(&arguments("--open"), Pace::Real)?;
    let outcome = browser.finish(DEADLINE);
    outcome.require(|_| false)?;
    let is_same = line(&first, "saved")? == line(outcome.log.text(), "opened")?;
    ensure!(is_same, "the recording has changed");
    Ok(())
}

impl Report {
    /// Any error or warning in the log is a failure.
    fn read(name: &'static str, outcome: Outcome) -> Result<Self> {
        let log = outcome.log.text();
        let short: Vec<_> = log.lines().filter(|line| line.len() < 1000).take(100).collect();
        let problems = outcome.problems(|_| false);
        ensure!(problems.is_empty(), "{name}: {}\n\n{}", problems.join("\n"), short.join("\n"));
        let [first, second] =
            CLOCKS.map(|(clock, ..)| Recording::parse(line(log, clock)?.as_bytes()));
        Ok(Self {
            name,
            recordings: [first?, second?],
            summary: serde_json::from_str(line(log, "sums up")?)?,
        })
    }
}

/// All must have the same results, each player their own car, and every replica be near the real car.
fn judge<const N: usize>(reports: [Report; N]) -> Result<()> {
    for Report { name, recordings, summary } in &reports {
        ensure!(summary["times"] == reports[0].summary["times"], "{name} has other results");
        ensure!(summary["is_seated"] == true, "{name} does not have its car");
        if let Some(time) = summary["tick_ms"].as_f64() {
            println!("\n{name}: {time:.2} ms for a tick of the game with {} cars", summary["cars"]);
        }
        for real in reports.iter().filter(|other| other.name != *name) {
            let car = real.summary["car"].as_str().context("no car")?;
            let [ours, theirs] = [summary, &real.summary].map(|it| it["clock_offset"].as_f64());
            let apart = (ours.context("no clock")? - theirs.context("no clock")?).abs() * 1e3;
            print!("{name}, whose clock is {apart:.1} ms off, shows a car of {}:", real.name);
            for (index, (clock, target, guard)) in CLOCKS.into_iter().enumerate() {
                let gap = recordings[index].gap(&real.recordings[index], car, 0.0)?;
                print!(" {clock} {:.3} m off, at most {:.2};", gap.mean, gap.largest);
                if gap.median >= target {
                    print!(" known miss: the target is {target};");
                }
                ensure!(gap.median < guard, "{name} shows {car} {} m off {clock}", gap.median);
            }
            println!();
        }
    }
    Ok(())
}

/// What the probe has printed after these `words`.
fn line<'a>(log: &'a str, words: &str) -> Result<&'a str> {
    let start = format!("[probe] {words} ");
    let found = log.lines().find_map(|line| line.strip_prefix(&start));
    found.with_context(|| format!("no line begins with \"{start}\" in:\n{log}"))
}
