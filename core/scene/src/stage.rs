//! Where a scene's actions run: a world, and a way from names to its objects.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use tautline_base::limits::MAX_SIZE;
use tautline_engine::internal::{self, Command};
use tautline_engine::{
    ActorId, AnchorId, AreaId, AttachmentId, BodyId, BodyKind, ControlId, Error, HookGroupId, JointId,
    LoopGroupId, Name, RopeDef, RopeId, Vec3, World,
};

use super::kind::Kind;
use super::names::Reference;

/// A spawn or a command, ready to run.
pub(super) type Action = Box<dyn Fn(&mut Stage<'_>) -> Result<(), Refusal> + Send + Sync>;

pub(super) fn action(run: impl Fn(&mut Stage<'_>) -> Result<(), Refusal> + Send + Sync + 'static) -> Action {
    Box::new(run)
}

/// Why an action did nothing.
pub(super) enum Refusal {
    Absent(Reference),
    World(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::World(error)
    }
}

pub(super) struct Stage<'w> {
    pub world: &'w mut World,
    /// How many ticks ago the running command began.
    pub age: u64,
    /// Set while loading tries out the ticks after the first, on a world that never steps.
    rehearsing: bool,
    /// In a rehearsal, the bodies that a real run might have moved by now.
    strayed: HashSet<BodyId>,
    /// In a rehearsal, the names of the pieces that shots may have cut off, until they are first used.
    pieces: HashSet<Name>,
    /// Objects that a text for a running world gives by id.
    aliases: HashMap<Name, Object>,
}

macro_rules! objects {
    ($(
        $_object:ident($id:ident): $one:ident, $all:ident, $find:ident, $remove:ident
        in $_store:ident $_parts:tt [$($kind:ident $table:ident = $_rank:literal),+];
    )+) => {
        objects!(@tables $($($kind($id): $one, $all, $find, $remove, $table;)+)+);
    };
    (@tables $($kind:ident($id:ident): $one:ident, $all:ident, $find:ident, $remove:ident, $getter:ident;)+) => {
        #[derive(Clone, Copy)]
        pub(super) enum Object {
            $($kind($id)),+
        }

        impl Object {
            pub fn remove(self, world: &mut World) -> Result<(), Error> {
                match self {
                    $(Self::$kind(id) => world.$remove(id)),+
                }
            }

            /// Any actor may stand under any of the actors' kinds.
            pub fn kind(self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind),+
                }
            }

            fn exists(self, world: &World) -> bool {
                match self {
                    $(Self::$kind(id) => world.$one(id).is_some()),+
                }
            }

            fn all(world: &World) -> impl Iterator<Item = Self> {
                core::iter::empty()$(.chain(world.$all().map(|(id, _)| Self::$kind(id))))+
            }

            fn search(world: &mut World, reference: &Reference) -> Option<Self> {
                match reference.kind {
                    $(Kind::$kind => internal::$find(world, &reference.name).map(Self::$kind)),+
                }
            }
        }

        impl Stage<'_> {$(
            pub fn $getter(&mut self, reference: &Reference) -> Result<$id, Refusal> {
                match self.find(reference)? {
                    Object::$kind(id) => Ok(id),
                    _ => Err(Refusal::Absent(reference.clone())),
                }
            }
        )+}
    };
}

tautline_base::object_kinds!(objects);

impl<'w> Stage<'w> {
    pub fn new(world: &'w mut World) -> Self {
        let (strayed, pieces, aliases) = Default::default();
        Self { world, age: 0, rehearsing: false, strayed, pieces, aliases }
    }

    /// Lets a word stand for an object, for as long as that exists.
    pub fn alias(&mut self, word: &Name, object: Object) {
        self.aliases.insert(word.clone(), object);
    }

    pub fn run(&mut self, command: Command) -> Result<(), Refusal> {
        internal::apply(self.world, command)?;
        Ok(())
    }

    /// Notes that a shot may have made a rope of this name. It takes no room unless a later table uses it.
    pub fn expect_piece(&mut self, name: &Name) {
        self.pieces.insert(name.clone());
    }

    /// The first object of the reference's kind and name.
    pub fn find(&mut self, reference: &Reference) -> Result<Object, Refusal> {
        if self.pieces.remove(&reference.name) {
            // A long rope has any place that a command could ask for.
            let stand_in = RopeDef::through([Vec3::ZERO, Vec3::X * MAX_SIZE]).name(reference.name.clone());
            self.world.create_rope(stand_in)?;
        }
        let object = Object::search(self.world, reference)
            .or_else(|| self.aliases.get(&reference.name).copied().filter(|object| object.exists(self.world)))
            .ok_or_else(|| Refusal::Absent(reference.clone()))?;
        // Every change to a body starts with finding it, so this sees each state that it is left in.
        if let (true, Object::Body(id)) = (self.rehearsing, object) {
            let body = &self.world[id];
            let moving = (body.velocity(), body.angular_velocity()) != (Vec3::ZERO, Vec3::ZERO);
            if moving || body.props().kind == BodyKind::Dynamic {
                self.strayed.insert(id);
            }
        }
        if let (true, Object::Rope(id)) = (self.rehearsing, object) {
            // A rehearsal cannot know how much a winch will have paid out, so it assumes enough.
            internal::pay_out(self.world, id);
        }
        Ok(object)
    }

    pub fn begin_rehearsal(&mut self) {
        self.rehearsing = true;
        Object::all(self.world)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|object| self.lose_track_under(object));
    }

    /// Notes that a real run might have moved a body by now.
    pub fn lose_track_of(&mut self, body: BodyId) {
        if self.rehearsing {
            self.strayed.insert(body);
        }
    }

    /// The same for the body that an object may carry or steer.
    pub fn lose_track_under(&mut self, object: Object) {
        let body = match object {
            Object::Anchor(id) => Some(self.world[id].follower()),
            Object::Control(id) => self.world[id].body(),
            _ => None,
        };
        body.into_iter().for_each(|body| self.lose_track_of(body));
    }

    /// Whether positions are stale, so that an action must not be refused on their account.
    pub fn is_rehearsal(&self) -> bool {
        self.rehearsing
    }

    /// Whether this is a rehearsal in which the body's real pose is not known.
    pub fn has_lost_track_of(&self, body: BodyId) -> bool {
        self.strayed.contains(&body)
    }
}
