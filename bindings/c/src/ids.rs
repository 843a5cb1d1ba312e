//! Ids of every kind as one integer, and the ways between ids and names.

use std::ffi::c_char;

use tautline::World;
use tautline_base::id::{Id, Key};
use tautline_engine::internal;

use crate::pointers::{Buffer, read_text, write};
use crate::status::{Failure, Outcome};
use crate::world::{editing, reading};
use crate::{TlStatus, TlWorld};

/// An object, or 0 for none. Every peer has the same ids, and a rollback issues them again. The top
/// byte is its `TlKind`, the next three its slot, and the low four its generation.
pub type TlId = u64;

/// What an object is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum TlKind {
    Body = 1,
    Rope = 2,
    /// A rod, a cloth or a soft body.
    Actor = 3,
    Attachment = 4,
    Joint = 5,
    Anchor = 6,
    Control = 7,
    Area = 8,
    HookGroup = 9,
    LoopGroup = 10,
}

/// One of the library's types of id.
pub(crate) trait Kinded: Id {
    const KIND: TlKind;
    const WORD: &str;

    fn pack(self) -> TlId {
        pack(Self::KIND, self.key())
    }

    fn unpack(id: TlId) -> Option<Self> {
        let key = Key { slot: (id >> 32) as u32 & 0xff_ffff, generation: id as u32 };
        (id >> 56 == Self::KIND as u64).then(|| Self::from_key(key))
    }

    fn require(id: TlId) -> Outcome<Self> {
        Self::unpack(id).ok_or_else(|| wrong_kind(id, Self::WORD))
    }
}

fn pack(kind: TlKind, key: Key) -> TlId {
    debug_assert!(key.slot < 1 << 24);
    (kind as u64) << 56 | u64::from(key.slot) << 32 | u64::from(key.generation)
}

pub(crate) fn wrong_kind(id: TlId, wanted: &str) -> Failure {
    TlStatus::Invalid.because(format_args!("{id:#x} is not the id of any {wanted}"))
}

/// The object that a world found for an id.
pub(crate) fn existing<I: Kinded, T>(id: TlId, find: impl FnOnce(I) -> Option<T>) -> Outcome<T> {
    let id = I::require(id)?;
    find(id).ok_or_else(|| tautline_base::error::missing(id).into())
}

macro_rules! kinds {
    ($($object:ident($id:ident): $one:ident, $all:ident, $find:ident, $_remove:ident in $_store:ident $_parts:tt $_tables:tt;)+) => {
        $(impl Kinded for tautline::$id {
            const KIND: TlKind = TlKind::$object;
            const WORD: &str = stringify!($one);
        })+

        /// The id of an object whose type has this name.
        pub(crate) fn of_type(name: &str, key: Key) -> TlId {
            match name {
                $(stringify!($object) => pack(TlKind::$object, key),)+
                _ => 0,
            }
        }

        fn find(world: &mut World, name: &str) -> Option<TlId> {
            None$(.or_else(|| internal::$find(world, name).map(Kinded::pack)))+
        }

        fn name_of(world: &World, id: TlId) -> Outcome<&str> {
            $(if tautline::$id::unpack(id).is_some() {
                return Ok(existing(id, |id| world.$one(id))?.props().name.as_str());
            })+
            Err(wrong_kind(id, "object"))
        }

        unsafe fn list(world: &World, kind: u32, ids: &Buffer<TlId>) -> Outcome {
            $(if kind == TlKind::$object as u32 {
                return unsafe { ids.fill(world.$all().count(), world.$all().map(|(id, _)| id.pack())) };
            })+
            Err(TlStatus::Invalid.because(format_args!("there is no kind {kind}")))
        }
    };
}

tautline_base::object_kinds!(kinds);

/// The object that has a name, or 0. It may search them all, so keep the id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_find(world: *mut TlWorld, name: *const c_char, id: *mut TlId) -> TlStatus {
    unsafe {
        editing(world, |host| write(id, "id", find(&mut host.world, read_text(name, "name")?).unwrap_or(0)))
    }
}

/// An object's name. `count` includes the final zero, and is 256 at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_name(
    world: *const TlWorld,
    id: TlId,
    name: *mut c_char,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe { reading(world, |world| Buffer { items: name, capacity, count }.text(name_of(world, id)?)) }
}

/// All objects of a `TlKind`, in an order that is the same on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_list(
    world: *const TlWorld,
    kind: u32,
    ids: *mut TlId,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe { reading(world, |world| list(world, kind, &Buffer { items: ids, capacity, count })) }
}
