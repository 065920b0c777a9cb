//! Two rosters, with no connection, clock or body between them.

use super::*;
use crate::model::{Snapshot, USUAL_HOST as HOST, Values};

const CLIENT: PeerId = 2;

/// Takes a roster's changes, and hands its messages to the `other`.
fn settle(roster: &mut Roster, other: &mut Roster) -> Vec<Change> {
    let from = roster.register().own_id();
    let mut rest = Vec::new();
    while let Some(change) = roster.poll_change() {
        match change {
            Change::Send(_, message) | Change::Broadcast(message, _) => {
                other.handle_message(from, message, |_, _| None, Moment::default()).unwrap();
            }
            change => rest.push(change),
        }
    }
    rest
}

/// A host and a client, with one parked car of the host's.
fn pair() -> (Roster, Roster, Handle) {
    let (mut host, mut client) = (Roster::default(), Roster::default());
    host.connect(Some(Standing { own_id: HOST, host: HOST, has_heirs: false }));
    client.connect(Some(Standing { own_id: CLIENT, host: HOST, has_heirs: false }));
    client.client().unwrap().begin_ledger();
    host.host(Moment::default()).unwrap().greet(CLIENT);
    let car = host.add("car", HOST).unwrap();
    client.add("car", HOST).unwrap();
    host.list_new_vehicles(0.0, |_| Attendance::Present, Moment::default());
    settle(&mut host, &mut client);
    settle(&mut client, &mut host);
    (host, client, car)
}

fn transfer(changes: &[Change]) -> Option<bool> {
    changes.iter().find_map(|change| match change {
        Change::Transferred { is_own, .. } => Some(*is_own),
        _ => None,
    })
}

#[test]
fn a_seat_that_is_granted_moves_the_vehicle_and_ends_its_epoch() {
    let (mut host, mut client, car) = pair();
    client.use_seat(car, true, None, Moment::default());
    settle(&mut client, &mut host);
    assert_eq!(transfer(&settle(&mut host, &mut client)), Some(false));
    assert_eq!(transfer(&settle(&mut client, &mut host)), Some(true));
    assert_eq!(client.register().seat_of(car), Seat::new(CLIENT, CLIENT));

    let mut admit = |epoch| {
        let record = Record::new(0, epoch, &Snapshot::default(), &Values::default()).unwrap();
        host.admit((CLIENT, LocalTime::NEVER), &record, SharedTime(0.0), Moment::default())
    };
    assert_eq!([admit(0), admit(1)], [Err(DropReason::Stale), Ok(())]);
}

#[test]
fn a_vehicle_returns_to_the_host_a_while_after_its_driver_has_got_out() {
    let (mut host, mut client, _) = pair();
    host.host(Moment::default()).unwrap().assign_driver(0, CLIENT);
    host.host(Moment::default()).unwrap().leave_seat(0, CLIENT);
    settle(&mut host, &mut client);
    let transfers = [19.0, 21.0].map(|time| {
        host.advance(
            |_| Attendance::Present,
            Moment { shared: SharedTime(time), ..Moment::default() },
        );
        transfer(&settle(&mut host, &mut client))
    });
    assert_eq!(transfers, [None, Some(true)]);
}
