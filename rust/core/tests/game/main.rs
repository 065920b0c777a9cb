//! Several sessions playing together.

mod bad_input;
mod bandwidth;
mod clock;
mod estimator;
mod fixture;
mod handing_over;
mod honesty;
mod hosts;
mod ledger;
mod mesh;
mod packets;
mod recording;
mod rejoin_flood;
mod seats;
mod secrets;
mod served;
mod slow_cadence;
mod total_cap;
mod trust;
