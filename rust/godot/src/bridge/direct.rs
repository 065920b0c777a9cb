//! The engine's methods that are called for every vehicle in every tick, without the bindings' checks.
//!
//! The bindings look the object up on each call, which costs several times what
//! these methods do. Here the object is vouched for once, by making a [`Live`].

use std::marker::PhantomData;
use std::sync::LazyLock;

use godot::classes::{PhysicsDirectBodyState3D, RigidBody3D, VehicleBody3D, VehicleWheel3D};
use godot::prelude::*;
use godot::sys;

/// An object that is known to be alive. None of its methods here runs game code, which could free it.
/// Like a `Gd`, it cannot leave the main thread.
pub struct Live<'a, T: GodotClass> {
    object: sys::GDExtensionObjectPtr,
    owner: PhantomData<&'a Gd<T>>,
}

impl<'a, T: GodotClass> Live<'a, T> {
    /// None if it has been freed.
    pub fn new(object: &'a Gd<T>) -> Option<Self> {
        // SAFETY: it has just been looked up.
        object.is_instance_valid().then(|| unsafe { Self::vouch(object) })
    }

    /// # Safety
    /// `object` must be alive for as long as the result is used.
    pub unsafe fn vouch(object: &'a Gd<T>) -> Self {
        Self { object: object.obj_sys(), owner: PhantomData }
    }
}

/// A method of the engine's.
struct Method(sys::GDExtensionMethodBindPtr);

// SAFETY: the engine never changes or frees a method of its own classes while extensions are loaded.
unsafe impl Send for Method {}
unsafe impl Sync for Method {}

impl Method {
    /// The `hash` is that of its signature, from `extension_api.json`. The engine keeps every
    /// signature that it has ever released.
    fn find(class: &str, name: &str, hash: i64) -> Self {
        let (class, name) = (StringName::from(class), StringName::from(name));
        // SAFETY: both names outlive the call.
        let method = unsafe {
            sys::interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash)
        };
        assert!(method != std::ptr::dangling(), "this Godot has no {class}.{name}");
        Self(method)
    }
}

type Call = unsafe extern "C" fn(
    sys::GDExtensionMethodBindPtr,
    sys::GDExtensionObjectPtr,
    *const sys::GDExtensionConstTypePtr,
    sys::GDExtensionTypePtr,
);

static CALL: LazyLock<Call> = LazyLock::new(|| sys::interface_fn!(object_method_bind_ptrcall));

/// The types are those of the engine's pointer calls, where every integer and float has 64 bits.
macro_rules! methods {
    ($($calls:ident for $class:ident {
        $($name:ident($($argument:ident: $kind:ty)?) $(-> $result:ty)? = $hash:literal;)+
    })+) => {$(
        pub trait $calls {
            $(fn $name(&self $(, $argument: $kind)?) $(-> $result)?;)+
        }

        impl<T: Inherits<$class>> $calls for Live<'_, T> {$(
            fn $name(&self $(, $argument: $kind)?) $(-> $result)? {
                static METHOD: LazyLock<Method> =
                    LazyLock::new(|| Method::find(stringify!($class), stringify!($name), $hash));
                let arguments: &[sys::GDExtensionConstTypePtr] = &[$((&raw const $argument).cast())?];
                #[allow(unused_parens, clippy::let_unit_value, reason = "the result may be none")]
                let mut result = <($($result)?)>::default();
                // SAFETY: the object is alive and of the class, and the hash fixes the types.
                unsafe { CALL(METHOD.0, self.object, arguments.as_ptr(), (&raw mut result).cast()) };
                result
            }
        )+}
    )+};
}

methods! {
    StateCalls for PhysicsDirectBodyState3D {
        get_transform() -> Transform3D = 3229777777;
        get_linear_velocity() -> Vector3 = 3360562783;
        get_angular_velocity() -> Vector3 = 3360562783;
        get_total_gravity() -> Vector3 = 3360562783;
        is_sleeping() -> bool = 36873697;
        get_contact_count() -> i64 = 3905245786;
        set_transform(transform: Transform3D) = 2952846383;
        set_linear_velocity(velocity: Vector3) = 3460891852;
        set_angular_velocity(velocity: Vector3) = 3460891852;
    }
    NodeCalls for Node {
        get_multiplayer_authority() -> i64 = 3905245786;
    }
    SpatialCalls for Node3D {
        get_transform() -> Transform3D = 3229777777;
        get_position() -> Vector3 = 3360562783;
    }
    RigidCalls for RigidBody3D {
        is_freeze_enabled() -> bool = 36873697;
    }
    VehicleCalls for VehicleBody3D {
        get_steering() -> f64 = 1740695150;
        get_engine_force() -> f64 = 1740695150;
        get_brake() -> f64 = 1740695150;
        set_steering(angle: f64) = 373806689;
        set_engine_force(force: f64) = 373806689;
        set_brake(brake: f64) = 373806689;
    }
    WheelCalls for VehicleWheel3D {
        get_rpm() -> f64 = 1740695150;
        get_skidinfo() -> f64 = 1740695150;
        is_in_contact() -> bool = 36873697;
        get_suspension_rest_length() -> f64 = 1740695150;
    }
}
