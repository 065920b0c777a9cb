//! An exported page in a headless Chromium of its own, served on loopback and driven by WebDriver.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};
use xtask::bench::processes::free_port;
use xtask::godot::{Ending, Outcome};

const POLL: Duration = Duration::from_millis(50);
/// The page's last line.
const ENDED: &str = "[page] ended";
/// Godot's own errors at its exit. Without threads, it never frees the groups of tasks that GodotPhysics3D
/// makes. With them, it waits for an audio thread that a headless page has not started.
const ENGINES_ERRORS: [&str; 2] =
    ["PagedAllocator: N16WorkerThreadPool5GroupE", "a thread that was never started."];
const ENGINE_LINE: &str = "const engine = new Engine(";
/// It stays off the network. WebRTC may use loopback, which it lists only for a page with leave to record.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --disable-dev-shm-usage \
    --allow-loopback-in-peer-connection --use-fake-ui-for-media-stream";

/// How often a page's frames come.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// As for a player.
    Real,
    /// Each as soon as the last is over.
    Unbounded,
}

/// Dropping it closes the browser.
pub struct Browser {
    server: Arc<Server>,
    log: Arc<Mutex<String>>,
    driver: Child,
    /// The address of its WebDriver session.
    session: String,
}

impl Browser {
    /// A browser for an exported `page`, which it has yet to load.
    pub fn open(page: &Path) -> Result<Self> {
        let server = Arc::new(Server::http((Ipv4Addr::LOCALHOST, 0)).map_err(|it| anyhow!(it))?);
        let log = Arc::<Mutex<String>>::default();
        thread::spawn({
            let (server, log, page) = (server.clone(), log.clone(), page.to_owned());
            move || server.incoming_requests().for_each(|request| _ = serve(request, &page, &log))
        });
        let port = free_port()?;
        let driver = Command::new("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start `chromedriver`; install it and Chromium")?;
        let mut browser =
            Self { server, log, driver, session: format!("http://127.0.0.1:{port}/session") };
        wait_for_port(port)?;
        let mut flags: Vec<_> = FLAGS.split_whitespace().collect();
        flags.extend(is_root().then_some("--no-sandbox"));
        let wishes = json!({ "alwaysMatch": { "goog:chromeOptions": { "args": flags } } });
        let session = browser.order("", json!({ "capabilities": wishes }))?;
        browser.session += &format!("/{}", session["sessionId"].as_str().context("no session")?);
        Ok(browser)
    }

    /// Starts the game with these `arguments` and an empty log, as a player's reload does.
    pub fn load(&self, arguments: &[String], pace: Pace) -> Result<()> {
        self.log.lock().map_err(|error| anyhow!("{error}"))?.clear();
        let query: String = arguments.iter().map(|it| format!("&argument={it}")).collect();
        let url = format!("http://{}/?pace={pace:?}{query}", self.server.server_addr());
        self.order("/url", json!({ "url": url })).map(drop)
    }

    /// Runs JavaScript in the page, with a `value` as `arguments[0]`.
    pub fn execute(&self, script: &str, value: Value) -> Result<Value> {
        self.order("/execute/sync", json!({ "script": script, "args": [value] }))
    }

    /// Hides the tab for a `time`, in which the browser gives it no frame.
    pub fn hide_for(&self, time: Duration) -> Result<()> {
        let busy = || self.execute("return [document.hidden, window.busy]", Value::Null);
        self.order("/window/minimize", json!({}))?;
        thread::sleep(Duration::from_secs(1));
        let before = busy()?;
        thread::sleep(time);
        ensure!(before[0] == true && before == busy()?, "the page has gone on running");
        // At its old size, since a Godot with no display crashes when its page is resized.
        self.order("/window/rect", json!({})).map(drop)
    }

    /// All that the game has printed so far.
    pub fn log(&self) -> String {
        self.log.lock().map(|log| log.clone()).unwrap_or_default()
    }

    /// Waits until the game has printed `text`.
    pub fn wait_for(&self, text: &str, deadline: Duration) -> Result<()> {
        self.wait(text, deadline);
        ensure!(self.log().contains(text), "the page has not printed \"{text}\":\n{}", self.log());
        Ok(())
    }

    /// Waits for the game to end.
    pub fn finish(&self, deadline: Duration) -> Outcome {
        self.wait(ENDED, deadline);
        let log = self.log();
        let ending = match log.contains(ENDED) {
            true => Ending::Exited(ExitStatus::default()),
            false => Ending::Deadline(deadline),
        };
        let is_ours = |line: &&str| !ENGINES_ERRORS.iter().any(|error| line.ends_with(error));
        Outcome { ending, log: log.lines().filter(is_ours).collect() }
    }

    fn wait(&self, text: &str, deadline: Duration) {
        let start = Instant::now();
        let is_over = |log: String| [text, ENDED, "SCRIPT ERROR"].iter().any(|it| log.contains(it));
        while start.elapsed() < deadline && !is_over(self.log()) {
            thread::sleep(POLL);
        }
    }

    fn order(&self, path: &str, body: Value) -> Result<Value> {
        let request = ureq::post(format!("{}{path}", self.session));
        let request = request.config().proxy(None).http_status_as_error(false).build();
        let mut answer: Value = request.send_json(body)?.body_mut().read_json()?;
        if let Some(message) = answer["value"].get("error").and(answer["value"].get("message")) {
            bail!("Chromium says: {message}");
        }
        Ok(answer["value"].take())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = ureq::delete(&self.session).config().proxy(None).build().call();
        _ = self.driver.kill();
        _ = self.driver.wait();
        self.server.unblock();
    }
}

/// Waits until something listens at a loopback `port`.
pub fn wait_for_port(port: u16) -> Result<()> {
    let start = Instant::now();
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        ensure!(start.elapsed().as_secs() < 30, "nothing listens at port {port}");
        thread::sleep(POLL);
    }
    Ok(())
}

fn serve(mut request: Request, page: &Path, log: &Mutex<String>) -> Result<()> {
    let name = request.url().split('?').next().unwrap_or_default().replace('/', "");
    let (kind, body) = match name.as_str() {
        "log" => {
            let lines = std::io::read_to_string(request.as_reader())?;
            *log.lock().map_err(|it| anyhow!("{it}"))? += &(lines + "\n");
            ("text/plain", Vec::new())
        }
        "" => {
            let ours = format!("{}\n{ENGINE_LINE}", include_str!("page.js"));
            ("text/html", fs::read_to_string(page)?.replace(ENGINE_LINE, &ours).into_bytes())
        }
        name if name.ends_with(".wasm") => {
            ("application/wasm", fs::read(page.with_file_name(name))?)
        }
        name => ("text/javascript", fs::read(page.with_file_name(name))?),
    };
    let mut response = Response::from_data(body);
    // Threads need the last two.
    for (field, value) in [
        ("Content-Type", kind),
        ("Cross-Origin-Opener-Policy", "same-origin"),
        ("Cross-Origin-Embedder-Policy", "require-corp"),
    ] {
        response
            .add_header(Header::from_bytes(field, value).map_err(|()| anyhow!("a bad header"))?);
    }
    Ok(request.respond(response)?)
}

/// Chromium refuses to start as root with its sandbox.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}
