//! The official release, served from loopback. Its editor is a shell script that prints a version.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use sha2::{Digest, Sha512};
use xtask::godot::{Search, Source};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{assert_fails, folder, write};

const PROGRAM: &str = if cfg!(target_arch = "aarch64") {
    "Godot_v4.6.3-stable_linux.arm64"
} else {
    "Godot_v4.6.3-stable_linux.x86_64"
};

#[derive(Clone, Copy, PartialEq)]
enum Release {
    Good,
    WrongChecksum,
    Unlisted,
    NotFound,
    Truncated,
}

struct Server {
    url: String,
    downloads: Arc<AtomicUsize>,
}

fn serve(release: Release) -> Server {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(PROGRAM, SimpleFileOptions::default()).unwrap();
    zip.write_all(b"#!/bin/sh\necho 4.6.3.stable.official\n").unwrap();
    let archive = zip.finish().unwrap().into_inner();
    let summed: &[u8] = if release == Release::WrongChecksum { b"other" } else { &archive };
    let sum: String = Sha512::digest(summed).iter().map(|byte| format!("{byte:02x}")).collect();
    let listed = if release == Release::Unlisted { "other" } else { PROGRAM };
    let sums = format!("00  first.zip\n{sum}  {listed}.zip\n");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let downloads = Arc::new(AtomicUsize::new(0));
    let counter = downloads.clone();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let asks_for = |name: &str| request[0].starts_with(&format!("GET /{name} "));
            let (status, body, missing) = if asks_for("SHA512-SUMS.txt") {
                (200, sums.as_bytes(), 0)
            } else if asks_for(&format!("{PROGRAM}.zip")) && release != Release::NotFound {
                counter.fetch_add(1, Ordering::SeqCst);
                (200, &archive[..], if release == Release::Truncated { 50 } else { 0 })
            } else {
                (404, &b"not found"[..], 0)
            };
            let head = format!("HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.as_bytes(), &body[..body.len() - missing]].concat());
        }
    });
    Server { url, downloads }
}

fn search(url: &str, cache: &Path) -> Search {
    let source = Source::Official { url: url.to_owned(), version: "4.6.3-stable".to_owned() };
    Search { chosen: None, path: Vec::new(), cache: Some(cache.to_owned()), source }
}

/// The error must give the cause and what to install, and must not spoil the next attempt.
#[track_caller]
fn assert_refused(url: &str, cause: &str) {
    let cache = folder(&[]);
    assert_fails(search(url, cache.path()).find(), &[cause, "Install Godot 4.4 or newer"]);
    assert!(!cache.path().join("godot-4.6.3-stable").exists());
    search(&serve(Release::Good).url, cache.path()).find().unwrap();
}

#[test]
fn a_good_release_is_downloaded_once_however_many_ask() {
    let (server, cache) = (serve(Release::Good), folder(&[]));
    let find = || search(&server.url, cache.path()).find().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(find);
        }
    });
    assert_eq!(find().version(), "4.6.3.stable.official");
    assert_eq!(server.downloads.load(Ordering::SeqCst), 1);
}

#[test]
fn an_interrupted_fill_is_redone() {
    let cache = folder(&[]);
    write(cache.path().join("godot-4.6.3-stable").join(PROGRAM), "half a progr");
    search(&serve(Release::Good).url, cache.path()).find().unwrap();
}

#[test]
fn a_wrong_checksum_is_refused() {
    assert_refused(&serve(Release::WrongChecksum).url, "SHA-512 checksum");
}

#[test]
fn an_archive_with_no_checksum_is_refused() {
    assert_refused(&serve(Release::Unlisted).url, "does not list");
}

#[test]
fn a_missing_archive_is_an_error() {
    assert_refused(&serve(Release::NotFound).url, ".zip: `curl` failed (exit status: 22)");
}

#[test]
fn a_truncated_archive_is_an_error() {
    assert_refused(&serve(Release::Truncated).url, ".zip: `curl` failed (exit status: 18)");
}

#[test]
fn an_unreachable_server_is_an_error() {
    // The near end of an open connection: a port that is ours, and on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let url = format!("http://{}", connection.local_addr().unwrap());
    assert_refused(&url, "SHA512-SUMS.txt: `curl` failed (exit status: 7)");
}
