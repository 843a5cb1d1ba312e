//! Shots at ropes and actors: a query, and the commands that follow from its answer.

use tautline_base::error::within;
use tautline_base::limits::MAX_FORCE;

use crate::state::query::probe::Probe;
use crate::{Error, Filter, Fx, Name, Place, RopeHit, RopeId, Vec3, World};

/// A ray with an impulse, for [`World::shoot`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shot {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) max_distance: Fx,
    pub(crate) impulse: Fx,
    pub(crate) filter: Filter,
    pub(crate) new_name: Name,
}

impl Shot {
    /// A shot that reaches `max_distance` and strikes with `impulse`, in N·s.
    pub fn new(origin: Vec3, direction: Vec3, max_distance: Fx, impulse: Fx) -> Self {
        Self {
            origin,
            direction,
            max_distance,
            impulse,
            filter: Filter::default(),
            new_name: Name::default(),
        }
    }

    tautline_base::setters! {
        /// What it can hit.
        filter(Filter) => filter;
        /// The name of the piece beyond the cut.
        new_name(impl Into<Name>) => new_name;
    }
}

/// What a shot did to a rope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShotHit {
    /// Where it hit, on the rope as it was.
    pub hit: RopeHit,
    /// The piece beyond the cut. `None` if the rope is not shootable, or was hit at its very end.
    pub piece: Option<RopeId>,
}

impl World {
    /// Pushes the first rope along a ray, and cuts it there if it is shootable. A body in the way
    /// stops the shot, and is not pushed. An actor in the way stops it too, and takes its impulse.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// use tautline::{RopeDef, Shot, Vec3, World, fx, vec3};
    ///
    /// let mut world = World::default();
    /// let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(4, 0, 0)]))?;
    /// let shot = world.shoot(Shot::new(vec3!(1, 0, -9), Vec3::Z, fx!(100), fx!(0.2)))?;
    /// let piece = shot.and_then(|shot| shot.piece).expect("it was aimed at the rope");
    /// assert_eq!((world[rope].rest_length() + world[piece].rest_length()), fx!(4));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn shoot(&mut self, shot: Shot) -> Result<Option<ShotHit>, Error> {
        within("impulse", shot.impulse, Fx::ZERO..=MAX_FORCE).map_err(|fault| fault.of("shot", ""))?;
        let ((probe, limit), searcher) =
            (Probe::ray(shot.origin, shot.direction, shot.max_distance)?, self.searcher());
        let direction = shot.direction.normalized().unwrap_or_default();
        let limit = searcher
            .body_on_ray(shot.origin, direction, limit, shot.filter)
            .map_or(limit, |body| body.distance);
        let actor = searcher.first_actor(probe, limit, shot.filter);
        let Some(hit) = searcher.first_rope(probe, actor.map_or(limit, |actor| actor.distance), shot.filter)
        else {
            if let Some(hit) = actor {
                self.apply_particle_impulse(
                    hit.actor,
                    Place::Particle(hit.particle),
                    direction * shot.impulse,
                )?;
            }
            return Ok(None);
        };
        let (rope, place) = (&self[hit.rope], Place::At(hit.along));
        if !rope.props.shootable || rope.cut_at(place).is_err() {
            self.apply_particle_impulse(hit.rope, place, direction * shot.impulse)?;
            return Ok(Some(ShotHit { hit, piece: None }));
        }
        let piece = self.cut(hit.rope, place, shot.new_name)?;
        for (rope, end) in [(hit.rope, Place::End), (piece, Place::Start)] {
            self.apply_particle_impulse(rope, end, direction * shot.impulse.half())?;
        }
        Ok(Some(ShotHit { hit, piece: Some(piece) }))
    }
}
