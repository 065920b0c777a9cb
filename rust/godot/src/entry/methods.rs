//! The engine's methods, each looked up when it is first called.
//!
//! The bindings ask for all of them at start. Their `lazy-function-tables` feature avoids that too, but
//! rules out loading scenes on a thread.

use std::sync::atomic::{AtomicPtr, Ordering};

use godot::prelude::*;
use godot::sys;

use super::{engine, name_at, pointer_to};

/// What the bindings hold in place of the engine's method. Its names are text, since a `StringName` that
/// outlives the engine is reported as a leak.
struct Method {
    class: String,
    name: String,
    hash: sys::GDExtensionInt,
    /// Null until it has been found.
    found: AtomicPtr<()>,
}

impl Method {
    /// The engine's method, or else an error in the log.
    fn resolve(&self) -> Option<sys::GDExtensionMethodBindPtr> {
        let found = self.found.load(Ordering::Acquire);
        if found.is_null() { self.look_up() } else { Some(found.cast_const().cast()) }
    }

    #[cold]
    fn look_up(&self) -> Option<sys::GDExtensionMethodBindPtr> {
        let Self { class, name, hash, .. } = self;
        let names = [class, name].map(StringName::from);
        // SAFETY: both names outlive the call.
        let found =
            unsafe { (engine().find_method)(pointer_to(&names[0]), pointer_to(&names[1]), *hash) };
        if found.is_null() {
            godot_error!(
                "Vehicle Replica: this Godot has no {class}.{name}(), so that call did nothing. Export with a template that has it."
            );
            return None;
        }
        self.found.store(found.cast_mut().cast(), Ordering::Release);
        Some(found)
    }
}

pub unsafe extern "C" fn find(
    class: sys::GDExtensionConstStringNamePtr,
    name: sys::GDExtensionConstStringNamePtr,
    hash: sys::GDExtensionInt,
) -> sys::GDExtensionMethodBindPtr {
    // SAFETY: the bindings pass two names.
    let [class, name] = [class, name].map(|it| unsafe { name_at(it) }.to_string());
    Box::into_raw(Box::new(Method { class, name, hash, found: AtomicPtr::default() })).cast()
}

pub unsafe extern "C" fn ptrcall(
    method: sys::GDExtensionMethodBindPtr,
    object: sys::GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: `method` is from `find`, and the rest is passed on as it came. The bindings have put a
    // default in `result`.
    unsafe {
        if let Some(method) = (*method.cast::<Method>()).resolve() {
            (engine().ptrcall)(method, object, arguments, result);
        }
    }
}

pub unsafe extern "C" fn call(
    method: sys::GDExtensionMethodBindPtr,
    object: sys::GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: `method` is from `find`, and the rest is passed on as it came. `result` has room for a variant.
    unsafe {
        match (*method.cast::<Method>()).resolve() {
            Some(method) => (engine().call)(method, object, arguments, count, result, error),
            None => result.cast::<Variant>().write(Variant::nil()),
        }
    }
}
