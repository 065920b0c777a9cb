//! The function that Godot calls to load the library.
//!
//! An export template may be built without some modules and classes, and the bindings panic on the first
//! that they miss. So they are given a few functions of ours in place of the engine's.

mod classes;
mod methods;

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

pub use classes::lacking;

type Untyped = unsafe extern "C" fn();

struct VehicleReplicaExtension;

#[gdextension(entry_symbol = vehicle_replica_start_bindings)]
unsafe impl ExtensionLibrary for VehicleReplicaExtension {}

/// The engine's own functions, of those that are replaced.
struct Engine {
    find_function: unsafe extern "C" fn(*const c_char) -> Option<Untyped>,
    find_class: sys::GDExtensionInterfaceClassdbGetClassTag,
    find_method: sys::GDExtensionInterfaceClassdbGetMethodBind,
    call: sys::GDExtensionInterfaceObjectMethodBindCall,
    ptrcall: sys::GDExtensionInterfaceObjectMethodBindPtrcall,
    construct: sys::GDExtensionInterfaceClassdbConstructObject2,
    register: sys::GDExtensionInterfaceClassdbRegisterExtensionClass4,
}

static ENGINE: OnceLock<Engine> = OnceLock::new();

fn engine() -> &'static Engine {
    ENGINE.get().expect("the entry function has set it")
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    engines_own: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: the arguments are the engine's, and `find_function` behaves as the first does.
    unsafe {
        let Some(engine) = Engine::load(engines_own) else {
            // The bindings say what is wrong with such a Godot.
            return vehicle_replica_start_bindings(engines_own, library, initialization);
        };
        ENGINE.get_or_init(|| engine);
        vehicle_replica_start_bindings(Some(find_function), library, initialization)
    }
}

impl Engine {
    #[expect(clippy::missing_transmute_annotations, reason = "the fields have the types")]
    unsafe fn load(find_function: sys::GDExtensionInterfaceGetProcAddress) -> Option<Self> {
        let find_function = find_function?;
        // SAFETY: the engine takes any name, and each function has the type that goes with its name.
        unsafe {
            let find = |name: &CStr| find_function(name.as_ptr());
            Some(Self {
                find_function,
                find_class: std::mem::transmute(find(c"classdb_get_class_tag")?),
                find_method: std::mem::transmute(find(c"classdb_get_method_bind")?),
                call: std::mem::transmute(find(c"object_method_bind_call")?),
                ptrcall: std::mem::transmute(find(c"object_method_bind_ptrcall")?),
                construct: std::mem::transmute(find(c"classdb_construct_object2")?),
                register: std::mem::transmute(find(c"classdb_register_extension_class4")?),
            })
        }
    }
}

unsafe extern "C" fn find_function(name: *const c_char) -> Option<Untyped> {
    // SAFETY: the bindings pass a C string, and cast the result back to the type that its name has.
    unsafe {
        let ours = match CStr::from_ptr(name).to_bytes() {
            b"classdb_get_method_bind" => methods::find as *const (),
            b"object_method_bind_call" => methods::call as *const (),
            b"object_method_bind_ptrcall" => methods::ptrcall as *const (),
            b"classdb_construct_object2" => classes::construct as *const (),
            b"classdb_register_extension_class4" => classes::register as *const (),
            _ => return (engine().find_function)(name),
        };
        Some(std::mem::transmute::<*const (), Untyped>(ours))
    }
}

/// The name that the engine's interface points to.
///
/// # Safety
/// `name` must point to a `StringName` that outlives the result.
unsafe fn name_at<'a>(name: sys::GDExtensionConstStringNamePtr) -> &'a StringName {
    // SAFETY: the bindings' type is laid out as the engine's.
    unsafe { &*name.cast() }
}

fn pointer_to(name: &StringName) -> sys::GDExtensionConstStringNamePtr {
    std::ptr::from_ref(name).cast()
}
