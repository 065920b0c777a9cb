//! A UDP proxy on loopback that delays and loses datagrams.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

/// The share by which each one-way delay varies up and down.
const JITTER: f64 = 0.1;
const LOSS: f64 = 0.02;
/// How soon an idle thread notices that it should end.
const IDLE: Duration = Duration::from_millis(50);

/// Stands between a server and the first client that calls. Like the benchmark's simulated link,
/// it varies each delay by ±10% and loses 2% of datagrams. Dropping it stops it.
#[derive(Debug)]
pub struct Proxy {
    port: u16,
    /// In microseconds.
    round_trip: Arc<AtomicU64>,
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

/// When a datagram is due, where it goes, and its bytes.
type Delayed = (Instant, SocketAddr, Vec<u8>);

impl Proxy {
    /// Forwards to the loopback port `server` for at most `lifetime`.
    pub fn start(server: u16, round_trip: Duration, lifetime: Duration) -> Result<Self> {
        let server = SocketAddr::from((Ipv4Addr::LOCALHOST, server));
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_read_timeout(Some(IDLE))?;
        let (port, outlet) = (socket.local_addr()?.port(), socket.try_clone()?);
        let stop = Arc::new(AtomicBool::new(false));
        let round_trip = Arc::new(AtomicU64::new(round_trip.as_micros() as u64));
        let (sender, receiver) = mpsc::channel();

        let (stopped, micros, end) = (stop.clone(), round_trip.clone(), Instant::now() + lifetime);
        let receiving = thread::spawn(move || {
            let client = OnceLock::new();
            let mut buffer = vec![0; 1 << 16];
            let mut random = random_shares();
            while !stopped.load(Ordering::Relaxed) && Instant::now() < end {
                let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
                let to = if from == server {
                    client.get().copied()
                } else {
                    (*client.get_or_init(|| from) == from).then_some(server)
                };
                let round_trip = Duration::from_micros(micros.load(Ordering::Relaxed));
                let delay = round_trip.mul_f64(0.5 + JITTER * (random() - 0.5));
                if let Some(to) = to.filter(|_| random() >= LOSS) {
                    let _ = sender.send((Instant::now() + delay, to, buffer[..length].to_vec()));
                }
            }
        });
        // A socket's own timeout is too coarse to send by.
        let sending = thread::spawn(move || send_when_due(&receiver, &outlet));
        Ok(Self { port, round_trip, stop, threads: vec![receiving, sending] })
    }

    /// The loopback port for the client to call.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Applies to the datagrams that come from now on.
    pub fn set_round_trip(&self, round_trip: Duration) {
        self.round_trip.store(round_trip.as_micros() as u64, Ordering::Relaxed);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

fn send_when_due(arrivals: &Receiver<Delayed>, socket: &UdpSocket) {
    let mut waiting = BTreeMap::new();
    for serial in 0_u64.. {
        let next = waiting.keys().next().map(|(due, _): &(Instant, u64)| *due);
        let wait = next.map_or(IDLE, |due| due.saturating_duration_since(Instant::now()));
        match arrivals.recv_timeout(wait) {
            Ok((due, to, bytes)) => drop(waiting.insert((due, serial), (to, bytes))),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        while let Some(first) = waiting.first_entry().filter(|it| it.key().0 <= Instant::now()) {
            let (to, bytes) = first.remove();
            let _ = socket.send_to(&bytes, to);
        }
    }
}

/// The same series of numbers from 0 to 1 every time.
fn random_shares() -> impl FnMut() -> f64 {
    let mut hasher = DefaultHasher::new();
    move || {
        0_u8.hash(&mut hasher);
        hasher.finish() as f64 / u64::MAX as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn socket() -> UdpSocket {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        socket
    }

    #[test]
    fn it_delays_both_ways() {
        let (server, client) = (socket(), socket());
        let port = server.local_addr().unwrap().port();
        let proxy = Proxy::start(port, Duration::from_millis(100), IDLE * 600).unwrap();
        let (mut buffer, mut to) = ([0; 8], SocketAddr::from((Ipv4Addr::LOCALHOST, proxy.port())));
        for (sender, receiver) in [(&client, &server), (&server, &client)] {
            let sent = Instant::now();
            for _ in 0..3 {
                sender.send_to(b"ping", to).unwrap();
            }
            let (length, from) = receiver.recv_from(&mut buffer).unwrap();
            assert_eq!(&buffer[..length], b"ping");
            assert!(sent.elapsed() >= Duration::from_millis(45), "{:?}", sent.elapsed());
            to = from;
        }
    }

    #[test]
    fn it_ends_by_itself() {
        let server = socket();
        let port = server.local_addr().unwrap().port();
        let proxy = Proxy::start(port, IDLE, IDLE).unwrap();
        let give_up = Instant::now() + Duration::from_secs(10);
        while !proxy.threads.iter().all(JoinHandle::is_finished) {
            assert!(Instant::now() < give_up, "it is still running");
            thread::sleep(IDLE);
        }
    }
}
