//! Solves the commonest rig in closed form: one span, whose ends are free, immovable, or tied to a body each.
//!
//! The rows and their answer are those of the direct solver. A rigid tie's three rows are eliminated first, which
//! leaves its knot with the velocity v₀ + E·p under the span's impulse p. With B the give of the body's point and of the
//! tie, κ the knot's mass and g the velocity that the knot lacks,
//!
//! ```text
//! T = (1 + κ·B)⁻¹,    E = B·T,    v₀ = v + T·g,    the tie's impulse = T·(κ·g − p)
//! ```
//!
//! Masses and these impulses are over the rig's mass. A chain's pulls are over its particles' mass instead.

use tautline_base::math::Fine;

use super::clock::Clock;
use super::direct::{Row, System};
use super::node::Node;
use super::ropes::{Ropes, SpanIndex, TieIndex};
use super::sets::Owner;
use super::span::Span;
use super::tie::{Anchor, Role, Tie};
use crate::model::body::unlocked;
use crate::tolerances::{PATH_SOFTNESS, RIGID_SOFTNESS};
use crate::{Fx, Mat3, Vec3, Wide, fx};

/// Beyond these, B and κ·B would leave too few digits, and the direct solver takes the rig.
const MOST_GIVE: Fx = fx!(1024);
const MOST_KNOT_GIVE: Fx = fx!(4);
/// A pivot is no less than its rounding.
const LEAST_PIVOT: Fx = Fx::from_bits(16);

/// A rig of that kind: its span, and for each end its tie and that one's link.
#[derive(Clone, Copy)]
pub(super) struct Lone {
    span: usize,
    ties: [Option<(usize, u32)>; 2],
    mass: Wide,
}

/// A rig's mass, and one over it.
struct Weight {
    mass: Wide,
    inverse_mass: Wide,
}

/// A symmetric matrix.
#[derive(Clone, Copy)]
enum Give {
    Even(Fx),
    Uneven(Mat3),
}

impl Give {
    #[inline(always)]
    fn of(&self, vector: Vec3) -> Vec3 {
        match self {
            Self::Even(factor) => vector * *factor,
            Self::Uneven(matrix) => matrix.transpose_mul(vector),
        }
    }
}

/// A knot that is tied to a body.
struct Tied {
    lever: Vec3,
    /// The rig's mass over the body's.
    lightness: Fx,
    knot_mass: Fine,
    lack: Vec3,
    /// T and E.
    passed: Give,
    give: Give,
}

impl Tied {
    #[inline]
    fn new(tie: &Tie, nodes: &[Node], weight: &Weight, clock: &Clock) -> Option<Self> {
        let (knot, body) = (&nodes[tie.node], &nodes[tie.anchor.node()]);
        let (lever, lightness) = (tie.anchor.lever(nodes), body.share_from(weight.mass));
        let knot_mass = Fine::from_wide(knot.mass_in_use() * weight.inverse_mass);
        let softness = Fx::from_bits(1 << (32 + RIGID_SOFTNESS));
        let is_tame = |give: Fx| give <= MOST_GIVE && give * knot_mass <= MOST_KNOT_GIVE;
        let mut lack = body.velocity.linear - knot.velocity.linear;
        let (passed, give) = if lever == Vec3::ZERO && body.locks == [false; 3] {
            let whole = Some(lightness + softness).filter(|&give| is_tame(give))?;
            let passed = (Fx::ONE + whole * knot_mass).positive_recip();
            (Give::Even(passed), Give::Even(whole * passed))
        } else {
            lack += body.velocity.angular.cross(lever) + body.bend(lever, clock.h);
            let [a, b, c] = body.turn.columns;
            let arms = Mat3 { columns: [a.cross(lever), b.cross(lever), c.cross(lever)] }.transpose();
            let column = |at: usize| {
                let (axis, turning) = (Vec3::AXES[at], arms.transpose_mul(arms.columns[at]));
                (unlocked(axis, body.locks) + turning) * lightness + axis * softness
            };
            let [a, b, c] = [column(0), column(1), column(2)];
            is_tame(a.x + b.y + c.z).then_some(())?;
            let (x, y, z) = (Vec3::X + a * knot_mass, Vec3::Y + b * knot_mass, Vec3::Z + c * knot_mass);
            let (minors, scale) = ([y.cross(z), z.cross(x), x.cross(y)], x.dot(y.cross(z)).positive_recip());
            let passed = Mat3 { columns: [minors[0] * scale, minors[1] * scale, minors[2] * scale] };
            let give = [passed.transpose_mul(a), passed.transpose_mul(b), passed.transpose_mul(c)];
            (Give::Uneven(passed), Give::Uneven(Mat3 { columns: give }))
        };
        Some(Self { lever, lightness, knot_mass, lack, passed, give })
    }

    /// Moves the body by the span's impulse on the knot.
    #[inline]
    fn pull(&self, body: &mut Node, impulse: Vec3) {
        let felt = self.passed.of(impulse - self.lack * self.knot_mass) * self.lightness;
        body.velocity.linear += unlocked(felt, body.locks);
        if self.lever != Vec3::ZERO {
            body.velocity.angular += body.turn * body.turn.transpose_mul(self.lever.cross(felt));
        }
    }
}

/// The pulls x ≥ 0 for which `own`·x, with `coupling` between them, is `wanted` or else more.
#[inline]
fn end_pulls(own: [Fx; 2], coupling: Fx, wanted: [Fx; 2]) -> [Fx; 2] {
    let own = [own[0].max(LEAST_PIVOT), own[1].max(LEAST_PIVOT)];
    let share = coupling / own[0];
    let last = (wanted[1] - share * wanted[0]).max(Fx::ZERO) / (own[1] - share * coupling).max(LEAST_PIVOT);
    match wanted[0] - coupling * last {
        left if left > Fx::ZERO => [left / own[0], last],
        _ => [Fx::ZERO, wanted[1].max(Fx::ZERO) / own[1]],
    }
}

impl Lone {
    /// Tells whether a rig is of this kind.
    #[inline]
    pub fn find(
        owners: impl ExactSizeIterator<Item = (u32, Owner)> + Clone,
        mass: Wide,
        ropes: &Ropes,
        nodes: &[Node],
    ) -> Option<Self> {
        let mut spans = owners
            .clone()
            .filter_map(|(_, owner)| if let Owner::Span(SpanIndex(at)) = owner { Some(at) } else { None });
        let span = spans.next().filter(|&at| owners.len() <= 3 && ropes.spans[at].has_chain())?;
        let (ends, mut ties, mut bodies) = (ropes.spans[span].nodes(), [None; 2], [None; 2]);
        for (link, owner) in
            owners.filter(|&(_, owner)| !matches!(owner, Owner::Span(SpanIndex(at)) if at == span))
        {
            let Owner::Tie(TieIndex(at)) = owner else { return None };
            let Tie { node, role: Role::Leads, anchor: Anchor::Body { node: body, .. }, .. } = ropes.ties[at]
            else {
                return None;
            };
            let side = ends.iter().position(|&end| end == node).filter(|_| nodes[body].is_movable())?;
            (ties[side], bodies[side]) = (Some((at, link)), Some(body));
        }
        let is_tied = |side: usize| ties[side].is_some() == nodes[ends[side]].is_movable();
        (is_tied(0) && is_tied(1) && (bodies[0].is_none() || bodies[0] != bodies[1])).then_some(Self {
            span,
            ties,
            mass,
        })
    }

    /// Solves such a rig, whose span has been shaped, and tells whether the span's guesses were good enough.
    /// `None` if its masses are too unlike, which changes nothing.
    pub fn solve(
        &self,
        inverse_mass: Wide,
        ropes: &mut Ropes,
        system: &mut System,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> Option<bool> {
        let (Self { span, ties, mass }, mut tied) = (*self, [None, None]);
        let weight = &Weight { mass, inverse_mass };
        for (tied, tie) in tied.iter_mut().zip(&ties) {
            if let Some((tie, _)) = *tie {
                *tied = Tied::new(&ropes.ties[tie], nodes, weight, clock);
                tied.as_ref()?;
            }
        }
        let span = &mut ropes.spans[span];
        let (ends, particle_mass) =
            (span.nodes(), Fine::from_wide(span.gauge.unit_mass * weight.inverse_mass));
        let along = span.path.as_ref().map_or(Vec3::ZERO, |path| path.direction);
        let (directions, lines) = ([span.rows.directions[0], -span.rows.directions[1]], [along, -along]);
        let (mut own, mut wanted, mut through) = (span.rows.compliance, span.rows.overrun, [Fx::ZERO; 2]);
        let (mut path_give, mut closing) = (Fx::from_bits(1 << (32 + PATH_SOFTNESS)), Fx::ZERO);
        let mut velocities = [Vec3::ZERO; 2];
        for side in 0..2 {
            let (node, direction) = (&nodes[ends[side]], directions[side]);
            velocities[side] = node.velocity.linear;
            if let Some(Tied { passed, give, lack, .. }) = &tied[side] {
                velocities[side] += passed.of(*lack);
                let moved = give.of(lines[side]);
                own[side] += direction.dot(give.of(direction)) * particle_mass;
                (through[side], path_give) = (direction.dot(moved), path_give + lines[side].dot(moved));
            }
            // An end that is held to the world adds nothing.
            if velocities[side] != Vec3::ZERO || node.start.linear != Vec3::ZERO {
                wanted[side] += direction.dot(node.start.linear - velocities[side]);
                closing += lines[side].dot(velocities[side]);
            }
        }
        let (pulls, carried) =
            share_load(span, (own, wanted, through), (path_give, closing), particle_mass, weight);
        let path_impulse = carried.map_or_else(|| span.least_path_impulse(), |carried| weight.mass * carried);
        let carried = carried.unwrap_or_else(|| (path_impulse * weight.inverse_mass).to_fx());
        for side in 0..2 {
            let (Some(tied), Some((tie, link))) = (&tied[side], ties[side]) else { continue };
            let impulse = Vec3::blend(directions[side], pulls[side] * particle_mass, lines[side], carried);
            tied.pull(&mut nodes[ropes.ties[tie].anchor.node()], impulse);
            let knot = &mut nodes[ends[side]];
            let velocity = velocities[side] + tied.give.of(impulse);
            let gained = velocity - core::mem::replace(&mut knot.velocity.linear, velocity);
            // A light rope's pull has no digits left over the mass of a heavy load, so the tie's force is summed anew.
            let (rows, of_chain) = (system.rows(link), span.gauge.unit_mass * pulls[side]);
            let [gained, direction, line] = [gained, directions[side], lines[side]].map(Vec3::to_array);
            for (axis, row) in rows[..3].iter_mut().enumerate() {
                row.impulse = knot.mass_in_use() * gained[axis]
                    - of_chain * direction[axis]
                    - path_impulse * line[axis];
            }
            ropes.ties[tie].impulse = Row::rough_impulse(rows);
        }
        let pulls = [span.pull_for(pulls[0]), span.pull_for(pulls[1])];
        Some(span.accept(pulls, path_impulse, &mut ropes.segments, nodes))
    }
}

/// The chain's two pulls, and the path's impulse unless that is on its bound. If the answer with a free path is beyond
/// the bound, the true one is on it.
#[inline]
fn share_load(
    span: &Span,
    (own, wanted, through): ([Fx; 2], [Fx; 2], [Fx; 2]),
    (path_give, closing): (Fx, Fx),
    particle_mass: Fine,
    weight: &Weight,
) -> ([Fx; 2], Option<Fx>) {
    let coupling = span.rows.coupling;
    let Some(path) = &span.path else { return (end_pulls(own, coupling, wanted), None) };
    let less = |carried: Fx| [wanted[0] - through[0] * carried, wanted[1] - through[1] * carried];
    let stiffness = path_give.positive_recip();
    let (alone, shares) =
        ((path.target() - closing) * stiffness, [through[0] * stiffness, through[1] * stiffness]);
    let eased = |first: usize, second: usize| shares[first] * through[second] * particle_mass;
    let pulls = end_pulls([own[0] - eased(0, 0), own[1] - eased(1, 1)], coupling - eased(0, 1), less(alone));
    let carried = alone - (shares[0] * pulls[0] + shares[1] * pulls[1]) * particle_mass;
    let least = Some(span.least_path_impulse()).filter(|&least| least != Wide::ZERO);
    match least.map_or(Fx::ZERO, |least| (least * weight.inverse_mass).to_fx()) {
        least if carried < least => (end_pulls(own, coupling, less(least)), None),
        _ => (pulls, Some(carried)),
    }
}
