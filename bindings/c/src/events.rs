//! What happened in the last step.

use std::ffi::c_char;

use tautline::{Event, StateHash};
use tautline_base::tree::Tree;

use crate::pointers::Buffer;
use crate::world::reading;
use crate::{TlHash, TlId, TlStatus, TlWorld, ids};

/// One thing that happened. Its objects may be gone.
#[repr(C)]
pub struct TlEvent {
    /// Its name in a trace, such as `attachment_broke`. Later releases may add more.
    pub kind: [c_char; 32],
    /// Equal for an event and its repeat after a rollback, and different for any other event.
    pub key: TlHash,
    pub object: TlId,
    /// The second object, or 0.
    pub other: TlId,
    pub tag: u64,
    pub other_tag: u64,
    /// For an event of one hook, which of its group's that is.
    pub index: u32,
}

impl TlEvent {
    fn of(event: &Event) -> Self {
        let mut kind = [0; 32];
        kind[..31].iter_mut().zip(event.kind.label().bytes()).for_each(|(to, from)| *to = from as c_char);
        let mut read = Self {
            kind,
            key: StateHash(event.key()).into(),
            object: 0,
            other: 0,
            tag: event.tag,
            other_tag: event.other.as_ref().map_or(0, |&(_, tag)| tag),
            index: 0,
        };
        read.take(&Tree::of(&event.kind));
        read
    }

    /// Goes by the event's serde form, so that a new kind needs no code here.
    fn take(&mut self, part: &Tree) {
        match part {
            &Tree::Id(kind, key) if self.object == 0 => self.object = ids::of_type(kind, key),
            &Tree::Id(kind, key) => self.other = ids::of_type(kind, key),
            Tree::Number(digits) => self.index = digits.parse().unwrap_or_default(),
            Tree::Variant(_, Some(content)) | Tree::Some(content) => self.take(content),
            Tree::List(parts) => parts.iter().for_each(|part| self.take(part)),
            _ => {}
        }
    }
}

/// What happened in the last step and the commands before it, in an order that is the same on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_events(
    world: *const TlWorld,
    events: *mut TlEvent,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    let buffer = Buffer { items: events, capacity, count };
    unsafe {
        reading(world, |world| buffer.fill(world.events().len(), world.events().iter().map(TlEvent::of)))
    }
}

/// The name of the object of the event at an index, or of its other object. `count` includes the final zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_event_name(
    world: *const TlWorld,
    index: u32,
    of_other: bool,
    name: *mut c_char,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let event = world.events().get(index as usize);
            let event =
                event.ok_or_else(|| TlStatus::Missing.because(format_args!("there is no event {index}")))?;
            let other = event.other.as_ref().map_or("", |(name, _)| name.as_str());
            Buffer { items: name, capacity, count }.text(if of_other { other } else { event.name.as_str() })
        })
    }
}
