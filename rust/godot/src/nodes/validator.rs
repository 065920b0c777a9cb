//! Asking one of the game's validators, which may be broken.

use godot::prelude::*;
use godot::sys;
use vehicle_replica_core::model::{Hooks, Verdict};

use super::VehicleNetwork;

/// One of a network's validators.
pub struct Validator {
    name: &'static str,
    signature: &'static str,
    callable: fn(&VehicleNetwork) -> &Callable,
    is_among: fn(Hooks) -> bool,
}

impl Validator {
    pub const TELEPORT: Self = Self {
        name: "teleport_validator",
        signature: "func(peer: int, replica: VehicleReplica, to: Transform3D) -> bool",
        callable: |network| &network.teleport_validator,
        is_among: |hooks| hooks.teleport_validator,
    };
    pub const PROPERTY: Self = Self {
        name: "property_validator",
        signature: "func(peer: int, replica: VehicleReplica, path: String, value: Variant) -> bool",
        callable: |network| &network.property_validator,
        is_among: |hooks| hooks.property_validator,
    };

    /// One that cannot be called, gives no `bool`, or was set only on the host before, is reported once.
    pub fn ask(&self, network: &Gd<VehicleNetwork>, arguments: &[Variant]) -> Verdict {
        let callable = (self.callable)(&network.bind()).clone();
        if !callable.is_valid() && (self.is_among)(network.bind().lacking_hooks()) {
            let problem = format!(
                "the host before this one had a {} and this one has none, so it allows nothing. Set it on every peer",
                self.name
            );
            network.clone().bind_mut().complain_once(self.name, problem);
            return Verdict::Unable;
        } else if !callable.is_valid() {
            return Verdict::Unasked;
        }
        let cause = match try_call(&callable, arguments).map(|answer| answer.try_to()) {
            Some(Ok(true)) => return Verdict::Allowed,
            Some(Ok(false)) => return Verdict::Refused,
            Some(Err(_)) => "has returned no bool",
            None => "takes other arguments than it is given",
        };
        if network.is_instance_valid() {
            let Self { name, signature, .. } = self;
            let problem =
                format!("its {name} {cause}, so it allows nothing. Make it a {signature}");
            network.clone().bind_mut().complain_once(name, problem);
        }
        Verdict::Unable
    }
}

/// None if the arguments do not fit. The bindings' own calls would log that each time, or panic.
fn try_call(callable: &Callable, arguments: &[Variant]) -> Option<Variant> {
    let (mut callable, method) = (callable.to_variant(), StringName::from("call"));
    let arguments: Vec<_> = arguments.iter().map(Variant::var_sys).collect();
    let (mut result, mut error) = (Variant::nil(), sys::default_call_error());
    // SAFETY: all pointers outlive the call, and the nil that the result overwrites owns nothing.
    unsafe {
        sys::interface_fn!(variant_call)(
            callable.var_sys_mut(),
            method.string_sys(),
            arguments.as_ptr(),
            arguments.len() as i64,
            result.var_sys_mut().cast(),
            &raw mut error,
        );
    }
    (error.error == sys::GDEXTENSION_CALL_OK).then_some(result)
}
