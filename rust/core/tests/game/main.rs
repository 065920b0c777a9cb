//! Several sessions playing together.

mod clock;
mod fixture;
mod ledger;
mod trust;
