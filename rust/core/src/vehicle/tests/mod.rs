//! The stages, on a car with weight, springs and tyres, and with no engine or network.

mod contact;
mod correct;
mod parked;
mod place;
mod predict;
mod reconcile;
mod road;
