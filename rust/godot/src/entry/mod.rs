//! The function that Godot calls to load the library.
//!
//! The bindings look up every method of the engine at start, and panic on one that is missing, as in an
//! export template that was built without some module. Their `lazy-function-tables` feature avoids
//! that, but rules out loading scenes on a thread. So they are given a look-up that always answers.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

type Untyped = sys::GDExtensionInterfaceFunctionPtr;
type FindClass = sys::GDExtensionInterfaceClassdbGetClassTag;
type FindMethod = sys::GDExtensionInterfaceClassdbGetMethodBind;

struct VehicleReplicaExtension;

#[gdextension(entry_symbol = vehicle_replica_start_bindings)]
unsafe impl ExtensionLibrary for VehicleReplicaExtension {}

/// The engine's own way to find the functions of its interface.
static FIND_FUNCTION: OnceLock<sys::GDExtensionInterfaceGetProcAddress> = OnceLock::new();

#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    engines_own: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    FIND_FUNCTION.get_or_init(|| engines_own);
    // SAFETY: the arguments are the engine's, and `find_function` behaves as the first does.
    unsafe { vehicle_replica_start_bindings(Some(find_function), library, initialization) }
}

/// The engine's own function of this name, with no regard to its type.
unsafe fn engine_function(name: &CStr) -> Untyped {
    // SAFETY: the engine takes any name.
    unsafe { (*FIND_FUNCTION.get()?)?(name.as_ptr()) }
}

unsafe extern "C" fn find_function(name: *const c_char) -> Untyped {
    // SAFETY: the bindings pass a C string, and cast the result back to the type that its name has.
    unsafe {
        match CStr::from_ptr(name) {
            name if name == c"classdb_get_method_bind" => {
                std::mem::transmute::<Option<FindMethod>, Untyped>(Some(find_method))
            }
            name => engine_function(name),
        }
    }
}

/// A method of the engine's, or else a stand-in that is never called: no object has a class that is
/// missing, and the addon uses no part of a class that can be left out.
unsafe extern "C" fn find_method(
    class: sys::GDExtensionConstStringNamePtr,
    method: sys::GDExtensionConstStringNamePtr,
    hash: sys::GDExtensionInt,
) -> sys::GDExtensionMethodBindPtr {
    // SAFETY: these are the two functions' types, and the arguments are passed on as they came.
    let found = unsafe {
        let find_class = std::mem::transmute::<Untyped, Option<FindClass>>(engine_function(
            c"classdb_get_class_tag",
        ));
        let find_method = std::mem::transmute::<Untyped, Option<FindMethod>>(engine_function(
            c"classdb_get_method_bind",
        ));
        // The engine would log an error for each method of a class that it lacks.
        let is_absent = find_class.is_some_and(|find| find(class).is_null());
        find_method.filter(|_| !is_absent).map(|find| find(class, method, hash))
    };
    found.filter(|method| !method.is_null()).unwrap_or(std::ptr::dangling())
}
