//! What happened in the last step.

use std::ffi::c_char;

use tautline::{Event, StateHash, Touch};
use tautline_base::tree::Tree;

use crate::pointers::Buffer;
use crate::values::double;
use crate::world::reading;
use crate::{TlHash, TlId, TlStatus, TlVec3, TlWorld, ids};

/// Where and how hard two bodies met.
#[repr(C)]
#[derive(Default)]
pub struct TlTouch {
    pub point: TlVec3,
    /// From the first body to the second.
    pub normal: TlVec3,
    /// How fast they were closing, in m/s.
    pub speed: f64,
    pub part_tag: u64,
    pub other_part_tag: u64,
    /// The index of the first body's part or triangle.
    pub part: u32,
    pub other_part: u32,
}

impl From<Touch> for TlTouch {
    fn from(touch: Touch) -> Self {
        let ([part, other_part], [part_tag, other_part_tag]) = (touch.parts, touch.part_tags);
        let (point, normal, speed) = (touch.point.into(), touch.normal.into(), double(touch.speed));
        Self { point, normal, speed, part_tag, other_part_tag, part, other_part }
    }
}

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
    /// Zero unless the kind is `touched`.
    pub touch: TlTouch,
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
            touch: event.touch.map(TlTouch::from).unwrap_or_default(),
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
