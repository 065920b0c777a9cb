//! The callable by which the engine reports a body's force-integration step.
//!
//! A method of the node would do, but the engine would look it up by name in every tick.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use godot::builtin::RustCallable;
use godot::prelude::*;

use super::Attachment;

/// With physics on its own thread, the engine copies and drops a callable there, though it calls it
/// only on the main thread. So the callable owns nothing of the attachment.
#[derive(Clone, Default)]
pub(super) struct Hook(Arc<AtomicPtr<Attachment>>);

impl Hook {
    /// Leads its callables to `attachment`, which must be [cut](Hook::cut) off before it is dropped.
    pub fn tie(&self, attachment: &Rc<Attachment>) {
        self.0.store(Rc::as_ptr(attachment).cast_mut(), Ordering::Relaxed);
    }

    pub fn cut(&self) {
        self.0.store(std::ptr::null_mut(), Ordering::Relaxed);
    }

    pub fn callable(&self) -> Callable {
        Callable::from_custom(self.clone())
    }
}

impl RustCallable for Hook {
    fn invoke(&mut self, arguments: &[&Variant]) -> Variant {
        let pointer = self.0.load(Ordering::Relaxed).cast_const();
        if let ([state], false) = (arguments, pointer.is_null()) {
            // SAFETY: the pointer is an `Rc`'s, it is null from when that is dropped, and this is
            // that `Rc`'s thread. The new one keeps it alive while game code runs.
            let attachment = unsafe {
                Rc::increment_strong_count(pointer);
                Rc::from_raw(pointer)
            };
            attachment.integrate_hooked(state, |footprint| {
                footprint.add(self);
                footprint.add(&*self.0);
            });
        }
        Variant::nil()
    }

    fn callable_name(&self) -> std::borrow::Cow<'static, str> {
        "VehicleReplica.integrate".into()
    }
}

impl PartialEq for Hook {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::hash::Hash for Hook {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Display for Hook {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.callable_name())
    }
}
